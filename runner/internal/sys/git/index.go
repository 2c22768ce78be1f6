package git

import (
	"bytes"
	"crypto/sha1" //nolint:gosec // Git's format has this checksum.
	"encoding/binary"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"
	"github.com/go-git/go-git/v5/plumbing/object"
)

// A plainIndex is an index of a worktree, in the usual case: version 2 of git's format, with only files and links, and no conflict.
// It shows when git has nothing to do. go-git's decoder is not used, because it takes longer than git would.
type plainIndex struct {
	w       Worktree
	file    string
	data    []byte   // This is the file's header and entries, without its extensions.
	names   []string // These are the entries' paths, in order.
	entries map[string]indexEntry
	folders map[string]bool // These have the entries. The top is ".".
	written fileTime
}

// An indexEntry is the part of [plainIndex.data] that comes before an entry's path: a [fileStat], a blob and flags.
type indexEntry []byte

// These are sizes and offsets in git's format.
const (
	indexHeader     = "DIRC\x00\x00\x00\x02"
	firstEntry      = len(indexHeader) + 4
	entryBlob       = 40
	entryFlags      = entryBlob + sha1.Size
	entryPath       = entryFlags + 2
	entryAlignment  = 8
	extensionHeader = 8
)

// A fileTime has seconds in its upper half, and nanoseconds in its lower.
type fileTime uint64

// A fileStat is what an index keeps of a file's status. Its fields have the order and the sizes of git's format.
type fileStat struct {
	Changed, Modified fileTime
	Device, Inode     uint32
	Mode              filemode.FileMode
	User, Group, Size uint32
}

func (e indexEntry) stat() fileStat {
	word := func(n int) uint32 { return binary.BigEndian.Uint32(e[4*n:]) }
	return fileStat{
		Changed: fileTime(binary.BigEndian.Uint64(e)), Modified: fileTime(binary.BigEndian.Uint64(e[8:])),
		Device: word(4), Inode: word(5), Mode: filemode.FileMode(word(6)), User: word(7), Group: word(8), Size: word(9),
	}
}

func (e indexEntry) blob() plumbing.Hash { return plumbing.Hash(e[entryBlob:entryFlags]) }

func (e indexEntry) file() File { return File{e.blob().String(), e.stat().Mode} }

func (e indexEntry) set(stat fileStat, blob plumbing.Hash) error {
	copy(e[entryBlob:], blob[:])
	_, err := binary.Encode(e, binary.BigEndian, stat)
	return err
}

// isPlain reports whether the entry is a file or a link, and has none of the flags for a conflict or for skipping it.
func (e indexEntry) isPlain() bool { return e[entryFlags]&0xf0 == 0 && e.stat().Mode.IsFile() }

// readIndex returns loop's index of a worktree, or nil if that is missing, damaged or not plain. All is then left to git.
func readIndex(w Worktree) *plainIndex { return readIndexAt(w, w.index()) }

func readIndexAt(w Worktree, file string) *plainIndex {
	stat, ok := statOf(file)
	if !ok || stat.Mode == filemode.Symlink || w.isSubmodule() {
		return nil
	}
	data, _ := os.ReadFile(file)
	end := len(data) - sha1.Size
	if end < firstEntry || !bytes.HasPrefix(data, []byte(indexHeader)) || !bytes.Equal(data[end:], checksum(data[:end])) {
		return nil
	}
	count := int(binary.BigEndian.Uint32(data[len(indexHeader):]))
	if count < 0 || count > end/entryPath {
		return nil
	}
	x := &plainIndex{w: w, file: file, entries: make(map[string]indexEntry, count), folders: map[string]bool{".": true}, written: stat.Modified}
	at := firstEntry
	for range count {
		if at+entryPath > end {
			return nil
		}
		entry := indexEntry(data[at : at+entryPath])
		name, _, _ := bytes.Cut(data[at+entryPath:end], []byte{0})
		if !entry.isPlain() {
			return nil
		}
		x.add(string(name), entry)
		at += (entryPath + len(name) + entryAlignment) / entryAlignment * entryAlignment
	}
	if at > end || !areOptional(data[at:end]) {
		return nil
	}
	x.data = data[:at]
	return x
}

func checksum(data []byte) []byte {
	sum := sha1.Sum(data) //nolint:gosec // Git's format has this checksum.
	return sum[:]
}

func (x *plainIndex) add(name string, entry indexEntry) {
	x.names = append(x.names, name)
	x.entries[name] = entry
	if slash := strings.LastIndexByte(name, '/'); slash < 0 || x.folders[name[:slash]] {
		return
	}
	for folder := path.Dir(name); !x.folders[folder]; folder = path.Dir(folder) {
		x.folders[folder] = true
	}
}

// areOptional reports whether an index's extensions are all of the kind that a reader may drop, whose names begin with a capital.
func areOptional(extensions []byte) bool {
	for len(extensions) >= extensionHeader && 'A' <= extensions[0] && extensions[0] <= 'Z' {
		size := int(binary.BigEndian.Uint32(extensions[4:]))
		if size < 0 || size > len(extensions)-extensionHeader {
			return false
		}
		extensions = extensions[extensionHeader+size:]
	}
	return len(extensions) == 0
}

// save writes the index under git's lock. Its extensions are left out: they are caches, and git makes them anew.
func (x *plainIndex) save() error {
	lock := x.file + ".lock"
	if err := createFile(lock, slices.Concat(x.data, checksum(x.data)), 0o666); err != nil {
		return err
	}
	return os.Rename(lock, x.file)
}

// changesFrom returns how the index differs from a commit.
func (x *plainIndex) changesFrom(commit string) (changes []Change, err error) {
	var inCommit map[string]bool
	err = x.w.objects.readTrees(func(f treeReader) error {
		changes = nil
		inCommit = make(map[string]bool, len(x.entries))
		return f.walk(f.root(commit), "", func(prefix string, e object.TreeEntry) {
			if e.Mode == filemode.Dir {
				return
			}
			name := prefix + e.Name
			inCommit[name] = true
			entry, isListed := x.entries[name]
			switch {
			case !isListed:
				changes = append(changes, Change{Path: name, From: fileOf(e)})
			case entry.blob() != e.Hash || entry.stat().Mode != e.Mode:
				changes = append(changes, Change{Path: name, From: fileOf(e), To: entry.file()})
			}
		})
	})
	for name, entry := range x.entries {
		if !inCommit[name] {
			changes = append(changes, Change{Path: name, To: entry.file()})
		}
	}
	return changes, err
}
