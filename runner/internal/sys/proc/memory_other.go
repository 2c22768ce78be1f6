//go:build !linux && !darwin

package proc

// Memory is not measured on other systems, so no command reaches its limit there.

func parentAndSession(int) (parent, session int) { return 0, 0 }

func memoryOf(int) int64 { return 0 }

func proportionalMemoryOf(int) int64 { return 0 }

func totalMemory() int64 { return 0 }
