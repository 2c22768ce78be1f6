package confine

import "sync"

// Locks has a lock for each folder, by whatever name that was opened. The zero value is ready.
type Locks struct{ byDir sync.Map }

// Of returns a folder's lock.
func (l *Locks) Of(r *Root) *sync.RWMutex {
	lock, _ := l.byDir.LoadOrStore(r.Dir, new(sync.RWMutex))
	return lock.(*sync.RWMutex)
}
