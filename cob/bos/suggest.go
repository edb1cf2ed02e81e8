package bos

import (
	"strings"

	"github.com/xrash/smetrics"
)

// suggest returns a clause that offers the nearest name, or "" if none is near.
func suggest(name string, known []string) string {
	const longest = 40 // keeps the search quick
	if len(name) > longest {
		return ""
	}
	best, least := "", min(len(name)/3+2, 5)
	for _, k := range known {
		if max(len(k)-len(name), len(name)-len(k)) >= least {
			continue
		}
		if d := smetrics.WagnerFischer(strings.ToLower(name), strings.ToLower(k), 1, 1, 1); d < least {
			best, least = k, d
		}
	}
	if best == "" {
		return ""
	}
	return `; did you mean "` + best + `"?`
}
