package forgetest

import (
	"os"
	"syscall"
)

const nobody = 65534

// unprivileged returns how to start a program that refuses root, and makes the paths its own.
func unprivileged(paths ...string) *syscall.SysProcAttr {
	if os.Getuid() != 0 {
		return nil
	}
	for _, path := range paths {
		if err := os.Chown(path, nobody, nobody); err != nil {
			// This is a user namespace whose only user is root. In a nested one, that user can have another id.
			ids := []syscall.SysProcIDMap{{ContainerID: nobody, HostID: 0, Size: 1}}
			return &syscall.SysProcAttr{Cloneflags: syscall.CLONE_NEWUSER, UidMappings: ids, GidMappings: ids}
		}
	}
	return &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
}
