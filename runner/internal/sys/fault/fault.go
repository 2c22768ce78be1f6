//go:build !faults

// Package fault marks the writes at which tests make loop fail. That takes the build tag "faults", which no release has.
package fault

// Around calls write. With the build tag "faults", it may fail or kill the process there.
func Around(_ string, write func() error) error { return write() }
