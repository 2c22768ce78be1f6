//go:build !linux && !darwin

package proc

// On Windows no process can leave its job object, so there are none to look for.
func processes() []int { return nil }

func environmentOf(int) []byte { return nil }
