package config

import "io/fs"

// ownedBy leaves the matter to the access list of the user's profile.
func ownedBy(fs.FileInfo, int) bool { return true }
