// Package hidepath keeps libraries from starting programs while they are initialised.
//
// godog runs "go env" then, which takes time, writes to the user's home and may download a
// toolchain, and "loop plan" must run nothing. Go initialises, of the packages that are ready, the
// first by import path. This one needs only os, and so comes before os/exec and all that imports it.
package hidepath

import "os"

var path, hadPath = os.LookupEnv("PATH")

func init() { _ = os.Unsetenv("PATH") }

// Restore brings PATH back, once every package is initialised.
func Restore() {
	if hadPath {
		_ = os.Setenv("PATH", path)
	}
}
