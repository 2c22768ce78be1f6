package pool

import "testing"

func TestSystemPaths(t *testing.T) {
	for file, want := range map[string]bool{
		"/":                         true,
		"/tmp":                      true,
		"/dev/null":                 true,
		"/usr/bin/env":              true,
		"/run/docker.sock":          true,
		"/tmp/answer":               false,
		"/usrs/answer":              false,
		"/usr/../home/me/answer":    false,
		"/dev/fd/../root/tmp/a.txt": false,
		"/dev/./shm":                false,
		"/proc/1/task/1/cwd/a.txt":  false,
		"/dev/shm/answer":           false,
		"/run/user/1000/answer":     false,
		"/proc/self/root/tmp/a.txt": false,
	} {
		if got := isSystemPath(file); got != want {
			t.Errorf("isSystemPath(%q) = %t", file, got)
		}
	}
}
