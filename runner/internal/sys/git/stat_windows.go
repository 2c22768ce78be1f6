package git

import "os"

// statOf is never ok on Windows, where git fills an index in its own way. So no index is read there.
func statOf(string) (stat fileStat, ok bool) { return fileStat{}, false }

func statIn(*os.File, string) (stat fileStat, ok bool) { return fileStat{}, false }
