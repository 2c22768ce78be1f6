package proc

import (
	"os"
	"testing"
	"testing/fstest"
)

func TestAContainersLimitIsTheTotal(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		groups, file, limit string
		want                int64
	}{
		"no limit":              {"0::/a\n", "sys/fs/cgroup/a/memory.max", "max\n", 8 << 30},
		"a container":           {"0::/\n", "sys/fs/cgroup/memory.max", "1073741824\n", 1 << 30},
		"a group further up":    {"0::/a/b\n", "sys/fs/cgroup/a/memory.max", "1073741824\n", 1 << 30},
		"version 1":             {"5:cpu:/\n4:memory:/docker/x\n", "sys/fs/cgroup/memory/memory.limit_in_bytes", "1073741824\n", 1 << 30},
		"version 1 with no end": {"4:memory:/\n", "sys/fs/cgroup/memory/memory.limit_in_bytes", "9223372036854771712\n", 8 << 30},
	} {
		root := fstest.MapFS{
			"proc/meminfo":     {Data: []byte("MemTotal:        8388608 kB\nMemFree: 1 kB\n")},
			"proc/self/cgroup": {Data: []byte(c.groups)},
			c.file:             {Data: []byte(c.limit)},
		}
		if got := totalMemoryIn(root); got != c.want {
			t.Errorf("%s: got %d", name, got)
		}
	}
}

func TestPagesThatProcessesShareCountOnce(t *testing.T) {
	t.Parallel()
	if _, complete := sumKilobytes(procFile(os.Getpid(), "smaps_rollup"), "Pss_Anon"); !complete {
		t.Skip("the kernel does not tell which pages are shared")
	}
	// Each subshell has the shell's 8 MB, and together they would seem to have 160 MB.
	c := sh(`big=$(head -c 8000000 /dev/zero | tr '\0' x); i=0; while [ $i -lt 20 ]; do (sleep 1; :) & i=$((i+1)); done; wait`)
	c.Memory = 100 << 20
	if status, err := Run(t.Context(), c); status != 0 || err != nil {
		t.Errorf("status %d, %v", status, err)
	}
}
