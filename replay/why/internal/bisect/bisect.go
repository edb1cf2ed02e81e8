// Package bisect finds which of some changes matter, with few tests. As golang.org/x/tools/cmd/bisect does, it
// halves the changes while it can, and goes on with both halves where it cannot.
package bisect

import (
	"context"
	"fmt"
	"slices"
)

// Minimal takes changes that together pass a test. It returns a part of them that passes too, and no longer
// does without any one of its own. That takes about 1.5 log n tests for each change that it returns. Where it
// has a choice, it keeps the earlier changes. If ctx ends first, it returns nil.
func Minimal[T any](ctx context.Context, changes []T, passes func([]T) bool) []T {
	kept := make([]int, len(changes))
	for i := range kept {
		kept[i] = i
	}
	chosen := func(indexes []int) (list []T) {
		for _, i := range indexes {
			list = append(list, changes[i])
		}
		return list
	}
	failed := map[string]bool{}
	for size, again := len(kept), true; size > 1 || again; {
		size, again = (min(size, len(kept))+1)/2, false
		for end := len(kept); end > 0 && len(kept) > size; end -= size {
			rest := slices.Concat(kept[:max(end-size, 0)], kept[end:])
			switch name := fmt.Sprint(rest); {
			case ctx.Err() != nil:
				return nil
			case !failed[name] && passes(chosen(rest)):
				kept, again = rest, true
			default:
				failed[name] = true
			}
		}
	}
	if ctx.Err() != nil {
		return nil
	}
	return chosen(kept)
}

// Without returns the changes of a list that are not among some others.
func Without[T comparable](changes []T, others ...T) []T {
	return slices.DeleteFunc(slices.Clone(changes), func(c T) bool { return slices.Contains(others, c) })
}
