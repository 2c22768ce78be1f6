package specs

import "slices"

// appendNew appends those of some items that a list lacks. To gather many in a loop, append them and call unique.
func appendNew(list []string, items ...string) []string {
	if len(items) > maxSearched {
		return unique(slices.Concat(list, items))
	}
	for _, item := range items {
		if !slices.Contains(list, item) {
			list = append(list, item)
		}
	}
	return list
}

// maxSearched is how many items are quicker to compare than to put in a map.
const maxSearched = 16

// unique takes each repetition out of a list, in place.
func unique(list []string) []string {
	if len(list) == 0 {
		return nil
	}
	if len(list) <= maxSearched {
		return appendNew(list[:0], list...)
	}
	seen := make(map[string]bool, len(list))
	return slices.DeleteFunc(list, func(item string) bool {
		repeated := seen[item]
		seen[item] = true
		return repeated
	})
}

func setOf(items []string) map[string]bool {
	set := make(map[string]bool, len(items))
	for _, item := range items {
		set[item] = true
	}
	return set
}
