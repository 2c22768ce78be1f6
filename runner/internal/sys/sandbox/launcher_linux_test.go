package sandbox

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

func TestTheLauncherConfinesAShellThatOthersStart(t *testing.T) {
	if err := Check(); err != nil {
		t.Skip(err)
	}
	inside := filepath.Join(t.TempDir(), "it's here")
	outside := t.TempDir()
	if err := os.Mkdir(inside, 0o700); err != nil {
		t.Fatal(err)
	}
	launcher, err := Launcher([]string{inside})
	if err != nil {
		t.Fatal(err)
	}
	script := launcher + ` sh -c 'touch "$0/file" "$1/file" 2>/dev/null; echo "$PATH"; exit 7' "$0" "$1"`
	cmd := exec.CommandContext(t.Context(), "sh", "-c", script, inside, outside)
	out, _ := cmd.Output()
	if cmd.ProcessState.ExitCode() != 7 || string(out) != os.Getenv("PATH")+"\n" {
		t.Errorf("%v: %s", cmd.ProcessState, out)
	}
	if !exists(inside+"/file") || exists(outside+"/file") {
		t.Error("it wrote outside, or not inside")
	}
}
