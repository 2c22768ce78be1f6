package disk

import (
	"math"

	"golang.org/x/sys/windows"
)

func spaceIn(folder string) (_ space, known bool) {
	var free uint64
	name, err := windows.UTF16PtrFromString(folder)
	if err == nil {
		err = windows.GetDiskFreeSpaceEx(name, &free, nil, nil)
	}
	return space{bytes: int64(free), files: math.MaxInt64}, err == nil
}
