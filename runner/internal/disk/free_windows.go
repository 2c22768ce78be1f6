package disk

import "golang.org/x/sys/windows"

// Free returns the bytes that may still be written in a folder.
func Free(folder string) (bytes int64, known bool) {
	var free uint64
	name, err := windows.UTF16PtrFromString(folder)
	if err == nil {
		err = windows.GetDiskFreeSpaceEx(name, &free, nil, nil)
	}
	return int64(free), err == nil
}
