package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// Every command pays for what every package does as it is initialised. Allocations stand for that
// work, because they do not vary. One compiled regular expression makes 20 to 500 of them.
func TestOurPackagesDoLittleAtStartUp(t *testing.T) {
	const mostAllocations = 3400
	binary := filepath.Join(t.TempDir(), "loop.exe")
	if out, err := exec.CommandContext(t.Context(), "go", "build", "-o", binary, ".").CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	cmd := exec.CommandContext(t.Context(), binary, "--version")
	cmd.Env = append(os.Environ(), "GODEBUG=inittrace=1")
	trace, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%v: %s", err, trace)
	}
	total, ours := 0, ""
	for line := range strings.Lines(string(trace)) {
		if !strings.HasPrefix(line, "init github.com/loop/loop/") {
			continue
		}
		var allocations int
		if _, err := fmt.Sscanf(line[strings.LastIndex(line, ","):], ", %d allocs", &allocations); err != nil {
			t.Fatalf("%q: %v", line, err)
		}
		total, ours = total+allocations, ours+line
	}
	if total == 0 || total > mostAllocations {
		t.Errorf("our packages allocate %d times at start-up, and may do so %d times; use lazy.Compile or sync.OnceValue\n%s", total, mostAllocations, ours)
	}
}
