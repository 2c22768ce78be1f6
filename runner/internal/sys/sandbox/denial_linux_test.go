package sandbox

import (
	"os"
	"strings"
	"testing"
)

func TestHint(t *testing.T) {
	home := folders(t, "in", "out", "a b")
	t.Setenv("HOME", home)
	writable := []string{home + "/in"}
	// "@" is the home. What is wanted is the path and the setting, or only "PATH".
	for output, want := range map[string]string{
		"    a_test.go:9: open @/out/f: permission denied":                                "@/out/f ~/out",
		"@/in/a_test.go:9: want no error, got mkdir @/.tool: permission denied":           "@/.tool ~/.tool",
		"rename @/in/old @/out/f: permission denied":                                      "@/out/f ~/out",
		"/bin/sh: 1: cannot create @/a b/f: Permission denied":                            `@/a b/f "~/a b"`,
		"bash: line 1: @/out/old: Permission denied":                                      "@/out/old ~/out",
		"touch: cannot touch '@/f': Permission denied":                                    `@/f "~"`,
		"mkdir: cannot create directory ‘@/new’: Permission denied":                       "@/new ~/new",
		"E   PermissionError: [Errno 13] Permission denied: '@/out/f'":                    "@/out/f ~/out",
		"  mkdir(name)\n  ^^^^\nPermissionError: [Errno 13] Permission denied: '@/.t'":    "@/.t ~/.t",
		"Error: EACCES: permission denied, open '@/out/f'":                                "@/out/f ~/out",
		"failed to create directory `@/x/y`\n\nCaused by:\n  Permission denied (os error": "@/x/y ~/x/y",
		"java.io.FileNotFoundException: @/out/f (Permission denied)":                      "@/out/f ~/out",
		"rm: cannot remove 'f': Permission denied\nopen @/out/f: permission denied":       "@/out/f ~/out",

		`Os { code: 13, kind: PermissionDenied, message: "Permission denied" }`: "PATH",
		"/bin/sh: 1: cannot create ../f: Permission denied":                     "PATH",

		"open @/out/f: no such file or directory":              "",
		"/bin/sh: 1: cannot create @/in/f: Permission denied":  "",
		"/bin/sh: 1: ./script: Permission denied":              "",
		"fork/exec @/out/old: permission denied":               "",
		"dial unix @/out/socket: connect: permission denied":   "",
		"git@example.com: Permission denied (publickey).":      "",
		"GET /admin: permission denied":                        "",
		"GET https://example.com/api/users: permission denied": "",
		`got nil, want "permission denied"`:                    "",
	} {
		output = strings.ReplaceAll(output, "@/", home+"/")
		path, folder, named := strings.Cut(strings.Replace(want, "a b", "a_b", 1), " ")
		path = strings.NewReplacer("@", home, "a_b", "a b").Replace(path)
		const allow = "]}` or `sandbox: off` in loop.yaml"
		switch {
		case named:
			want = "the sandbox denied a write to " + path + ", which a person can allow with `sandbox: {write: [" + folder + allow
		case want != "":
			want = "the sandbox may have denied a write, which a person can allow with `sandbox: {write: [PATH" + allow
		}
		if got := Hint(output, writable); got != want || Denied(output, writable) != named {
			t.Errorf("%s\n got %s\nwant %s", output, got, want)
		}
		if got := Hint(output, nil); got != "" {
			t.Errorf("%s, without a sandbox: %s", output, got)
		}
	}
}

func TestWhatTheUserCannotWriteIsNotTheSandboxsDoing(t *testing.T) {
	if os.Geteuid() == 0 {
		t.Skip("root can write anywhere")
	}
	if got := Hint("open /etc/passwd: permission denied", []string{t.TempDir()}); got != "" {
		t.Error(got)
	}
}

func TestFollowingTheHintAllowsTheWrite(t *testing.T) {
	needSandbox(t)
	for _, script := range []string{`echo x > "$PWD/out/new"`, `rm "$PWD/out/old"`, `mv "$PWD/in/old" "$PWD/out/new"`} {
		root := folders(t, "in", "out")
		output, _ := confined(t, root, script, []string{root + "/in"})
		d, _ := findDenial(output, []string{root + "/in"})
		if again, err := confined(t, root, script, []string{root + "/in", d.folder}); err != nil || d.folder != root+"/out" {
			t.Errorf("%s%+v\n%s%v", output, d, again, err)
		}
	}
}
