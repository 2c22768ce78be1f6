package sandbox

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	landlock "github.com/landlock-lsm/go-landlock/landlock/syscall"
	"golang.org/x/sys/unix"
)

func needSandbox(t *testing.T) {
	t.Helper()
	if err := Check(); err != nil {
		t.Skipf("there is no sandbox: %v", err)
	}
}

// folders makes folders that each hold the file "old", under a root that it returns.
func folders(t *testing.T, names ...string) string {
	t.Helper()
	root := resolve(t.TempDir())
	for _, name := range names {
		dir := filepath.Join(root, name)
		if err := errors.Join(os.MkdirAll(dir, 0o700), os.WriteFile(filepath.Join(dir, "old"), []byte("old"), 0o600)); err != nil {
			t.Fatal(err)
		}
	}
	return root
}

func confined(t *testing.T, dir, script string, writable []string) (string, error) {
	t.Helper()
	var output strings.Builder
	cmd := exec.CommandContext(t.Context(), "sh", "-ec", script)
	cmd.Dir = dir
	cmd.Stdout = &output
	cmd.Stderr = &output
	cmd.Env = append(os.Environ(), "LC_ALL=C")
	err := Confine(writable, cmd.Start)
	if err == nil {
		err = cmd.Wait()
	}
	return output.String(), err
}

func TestWhatIsAllowed(t *testing.T) {
	needSandbox(t)
	for _, script := range []string{
		"mkdir a/d; echo x > a/d/f; : > a/old; mkfifo a/pipe; ln -s d a/link; rm -r a/*",
		"ln a/old b/linked; test a/old -ef b/linked", // Neither ln nor this rename can fall back to a copy.
		"mkdir a/d; ln a/old a/d/f; mv a/d b/d; test a/old -ef b/d/f",
		"echo x > file/old",
		"cat out/old; cp out/old a/copy",
		"echo x > /dev/null; echo x > /dev/stdout; echo x > /dev/stderr; test ! -e /dev/ptmx || exec 3<> /dev/ptmx",
	} {
		root := folders(t, "a", "b", "file", "out")
		if output, err := confined(t, root, script, []string{root + "/a", root + "/b", root + "/file/old", root + "/missing"}); err != nil {
			t.Errorf("%s: %v\n%s", script, err, output)
		}
	}
}

func TestWhatIsDenied(t *testing.T) {
	needSandbox(t)
	for _, script := range []string{
		"echo x > out/new", "echo x >> out/old", "rm out/old", "mkdir out/d", "mkfifo out/pipe", "ln -s old out/link",
		"mv out/old a/moved", "mv a/old out/old", "ln out/old a/linked", "ln -s ../out a/link; echo x > a/link/old",
		`sh -c 'sh -c "echo x > out/old"'`, "mknod a/disk b 7 0",
	} {
		root := folders(t, "a", "out")
		output, err := confined(t, root, script, []string{root + "/a"})
		entries, _ := os.ReadDir(root + "/out")
		if old, _ := os.ReadFile(root + "/out/old"); err == nil || len(entries) != 1 || string(old) != "old" {
			t.Errorf("%s: %v, and left %v with %q\n%s", script, err, entries, old, output)
		}
	}
}

func TestTruncatingIsDenied(t *testing.T) {
	if version, _ := abi(); version < abiTruncate {
		t.Skip("this kernel cannot deny it")
	}
	root := folders(t, "out")
	if err := Confine([]string{}, func() error { return os.Truncate(root+"/out/old", 0) }); !errors.Is(err, os.ErrPermission) {
		t.Errorf("got %v", err)
	}
}

func TestNilIsNoLimit(t *testing.T) {
	if output, err := confined(t, t.TempDir(), "echo x > new", nil); err != nil {
		t.Errorf("%v\n%s", err, output)
	}
}

func TestTheCallerStaysFree(t *testing.T) {
	needSandbox(t)
	dir := t.TempDir()
	write := func() error { return os.WriteFile(filepath.Join(dir, "file"), nil, 0o600) }
	var all sync.WaitGroup
	for range 16 {
		all.Go(func() {
			for range 50 {
				err := Confine([]string{}, func() error {
					if unix.Gettid() == unix.Getpid() {
						t.Error("the main thread was confined")
					}
					return write()
				})
				if errAfter := write(); !errors.Is(err, os.ErrPermission) || errAfter != nil {
					t.Errorf("inside: %v; afterwards: %v", err, errAfter)
				}
			}
		})
	}
	all.Wait()
}

func TestOldKernels(t *testing.T) {
	for want, err := range map[string]error{
		"does not offer": usable(-1, unix.ENOSYS), "switched off": usable(-1, unix.EOPNOTSUPP), "too old": usable(1, nil),
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	if err := usable(2, nil); err != nil || handled(2) >= landlock.AccessFSTruncate {
		t.Errorf("version 2: %v, with the rights %b", err, handled(2))
	}
}
