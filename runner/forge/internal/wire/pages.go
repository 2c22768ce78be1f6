package wire

import (
	"fmt"

	"github.com/loop/loop/runner/forge"
)

const maxPages = 200

// Pages gathers a list, from page 1 until one is the last, or there are limit items. A limit of 0 is none.
// A list without end is an error and is never cut short, since a write that is not found is made again.
func Pages[S, T any](limit int, fetch func(page int) (items []S, more bool, err error), take func(S) (T, bool)) ([]T, error) {
	var all []T
	for page := 1; page <= maxPages; page++ {
		items, more, err := fetch(page)
		if err != nil {
			return nil, ReadError(err)
		}
		for _, item := range items {
			if taken, wanted := take(item); wanted {
				all = append(all, taken)
			}
		}
		if limit > 0 && len(all) >= limit {
			return all[:limit], nil
		}
		if !more {
			return all, nil
		}
	}
	return nil, &forge.Error{Code: forge.Failed, Message: fmt.Sprintf("the list has more than %d pages", maxPages)}
}
