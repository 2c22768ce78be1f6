//go:build !faults

// Package fault marks the writes at which tests make loop fail. That takes the build tag "faults", which no release has.
package fault

// Around does a write.
func Around(_ string, write func() error) error { return write() }
