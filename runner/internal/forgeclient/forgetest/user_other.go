//go:build !linux

package forgetest

import "syscall"

func unprivileged(...string) *syscall.SysProcAttr { return nil }
