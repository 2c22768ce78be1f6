package proc

import (
	"os"
	"strconv"
)

func processes() (pids []int) {
	entries, _ := os.ReadDir("/proc")
	for _, entry := range entries {
		if pid, err := strconv.Atoi(entry.Name()); err == nil {
			pids = append(pids, pid)
		}
	}
	return pids
}

// environmentOf returns nothing for a process that has ended, or is another user's.
func environmentOf(pid int) []byte { return procFile(pid, "environ") }
