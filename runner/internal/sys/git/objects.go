package git

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/go-git/go-billy/v5/helper/mount"
	"github.com/go-git/go-billy/v5/helper/polyfill"
	"github.com/go-git/go-billy/v5/memfs"
	"github.com/go-git/go-billy/v5/osfs"
	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/cache"
	"github.com/go-git/go-git/v5/plumbing/object"
	"github.com/go-git/go-git/v5/storage/filesystem"
)

// objectDB is a repository's object store, opened on first need.
type objectDB struct {
	folder string // This is a git folder.
	mu     sync.Mutex
	store  *objectStore
	trees  treeCache
}

// read calls f with the store. A store that has lost sight of an object, as it
// does when git repacks, is opened again.
func (o *objectDB) read(f func(*objectStore) error) error {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.store != nil && f(o.store) == nil {
		return nil
	}
	o.store = openStore(objectFolders(o.folder))
	if err := f(o.store); err != nil {
		return fmt.Errorf("cannot read from %s: %w", o.folder, err)
	}
	return nil
}

// commit returns a commit, or nil if the store cannot give it.
func (o *objectDB) commit(id string) *object.Commit {
	var commit *object.Commit
	_ = o.read(func(s *objectStore) (err error) {
		commit, err = object.GetCommit(s, plumbing.NewHash(id))
		return err
	})
	return commit
}

// has reports whether id is the full id of a stored object of some kind. It looks at the disk, since the cache may have one that was pruned.
func (o *objectDB) has(kind plumbing.ObjectType, id string) bool {
	hash := plumbing.NewHash(id)
	return IsHash(id) && o.read(func(s *objectStore) error {
		isIn := func(folder *filesystem.Storage) bool { return folder.HasEncodedObject(hash) == nil }
		if !isIn(s.Storage) && !slices.ContainsFunc(s.borrowed, isIn) {
			return plumbing.ErrObjectNotFound
		}
		if kind == plumbing.AnyObject { // A blob may be too large to read for its kind alone.
			return nil
		}
		_, err := s.EncodedObject(kind, hash)
		return err
	}) == nil
}

// An objectStore reads objects from several folders. go-git's own support for alternates
// follows neither a relative path nor a chain, and opens every pack anew for each object.
type objectStore struct {
	*filesystem.Storage
	borrowed []*filesystem.Storage
}

// cacheBytes is room for the trees at hand. The default would take a night to fill with old ones.
const cacheBytes = 4 * cache.MiByte

// openStore does not use PlainOpen, which refuses any repository with a sparse checkout.
func openStore(folders []string) *objectStore {
	shared := cache.NewObjectLRU(cacheBytes)
	var all []*filesystem.Storage
	for _, folder := range folders {
		files := polyfill.New(mount.New(memfs.New(), "objects", osfs.New(folder)))
		all = append(all, filesystem.NewStorageWithOptions(files, shared, filesystem.Options{AlternatesFS: memfs.New()}))
	}
	return &objectStore{Storage: all[0], borrowed: all[1:]}
}

// EncodedObject returns an object from the first folder that has it.
func (s *objectStore) EncodedObject(kind plumbing.ObjectType, id plumbing.Hash) (plumbing.EncodedObject, error) {
	found, err := s.Storage.EncodedObject(kind, id)
	for _, other := range s.borrowed {
		if !errors.Is(err, plumbing.ErrObjectNotFound) {
			break
		}
		found, err = other.EncodedObject(kind, id)
	}
	return found, err
}

// objectFolders returns the object folders of some git folders, and then all that those borrow from, however indirectly.
func objectFolders(gitDirs ...string) []string {
	var folders []string
	add := func(folder string) {
		folder = resolved(folder)
		if !slices.Contains(folders, folder) {
			folders = append(folders, folder)
		}
	}
	for _, gitDir := range gitDirs {
		add(filepath.Join(gitDir, "objects"))
	}
	for i := 0; i < len(folders); i++ { //nolint:intrange // The list grows as it is read.
		for _, line := range readLines(filepath.Join(folders[i], "info", "alternates")) {
			if unquoted, err := strconv.Unquote(line); err == nil {
				line = unquoted
			}
			if line != "" && !strings.HasPrefix(line, "#") {
				add(absolute(folders[i], line))
			}
		}
	}
	return folders
}

// alternates returns the text of a file that borrows from some git folders. It has
// the end of each chain first, since git follows a chain for only five links.
func alternates(gitDirs ...string) string {
	var text strings.Builder
	for _, folder := range slices.Backward(objectFolders(gitDirs...)) {
		text.WriteString(folder + "\n")
	}
	return text.String()
}

func alternatesFile(gitDir string) string {
	return filepath.Join(gitDir, "objects", "info", "alternates")
}
