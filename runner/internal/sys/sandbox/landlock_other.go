//go:build !linux

package sandbox

import "errors"

func check() error { return errors.New("only Linux has one") }

func confine([]string, func() error) error { return check() }

func permitted(string) bool { return false }
