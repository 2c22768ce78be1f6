package proc

import (
	"bytes"
	"io/fs"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"
)

func procFile(pid int, name string) []byte {
	text, _ := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/" + name)
	return text
}

// parentAndSession returns zeros for a process that has ended.
func parentAndSession(pid int) (parent, session int) {
	stat := procFile(pid, "stat")
	fields := strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:])) // The name before them may hold anything.
	if len(fields) < 4 {
		return 0, 0
	}
	parent, _ = strconv.Atoi(fields[1])
	session, _ = strconv.Atoi(fields[3])
	return parent, session
}

// memoryOf leaves out mapped files, which the kernel can drop at any time.
func memoryOf(pid int) int64 {
	used, _ := sumKilobytes(procFile(pid, "status"), "RssAnon", "RssShmem", "VmSwap")
	return used
}

// proportionalMemoryOf divides each shared page among its processes, where the kernel tells.
func proportionalMemoryOf(pid int) int64 {
	used, complete := sumKilobytes(procFile(pid, "smaps_rollup"), "Pss_Anon", "Pss_Shmem", "SwapPss")
	if !complete {
		return memoryOf(pid)
	}
	return used
}

// sumKilobytes returns the bytes in lines such as "RssAnon:  112 kB", and whether each name has one.
func sumKilobytes(text []byte, names ...string) (total int64, complete bool) {
	found := 0
	for line := range strings.Lines(string(text)) {
		name, value, _ := strings.Cut(line, ":")
		if slices.Contains(names, name) {
			kilobytes, _ := strconv.ParseInt(strings.Trim(value, " \t\nkB"), 10, 64)
			total += kilobytes << 10
			found++
		}
	}
	return total, found == len(names)
}

func totalMemory() int64 { return totalMemoryIn(os.DirFS("/")) }

// totalMemoryIn returns the machine's memory, or the lowest limit of the control groups around this process.
func totalMemoryIn(root fs.FS) int64 {
	meminfo, _ := fs.ReadFile(root, "proc/meminfo")
	total, _ := sumKilobytes(meminfo, "MemTotal")
	groups, _ := fs.ReadFile(root, "proc/self/cgroup")
	for line := range strings.Lines(string(groups)) {
		for _, file := range limitFiles(strings.TrimSpace(line)) {
			text, _ := fs.ReadFile(root, file)
			limit, err := strconv.ParseInt(string(bytes.TrimSpace(text)), 10, 64)
			if err == nil && limit > 0 {
				total = min(total, limit)
			}
		}
	}
	return total
}

// limitFiles returns where the group in a line of /proc/self/cgroup, and each group above it, has its memory limit.
func limitFiles(line string) (files []string) {
	fields := strings.SplitN(line, ":", 3)
	mount := "sys/fs/cgroup"
	name := "memory.max"
	switch {
	case len(fields) < 3:
		return nil
	case slices.Contains(strings.Split(fields[1], ","), "memory"):
		mount = "sys/fs/cgroup/memory"
		name = "memory.limit_in_bytes"
	case fields[1] != "":
		return nil
	}
	for group := path.Join("/", fields[2]); group != "/"; group = path.Dir(group) {
		files = append(files, path.Join(mount, group, name))
	}
	return append(files, path.Join(mount, name))
}
