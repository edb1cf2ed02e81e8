package script

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/kbot-replay/kbot-replay/fixed/words"
)

// WriteLCOV writes the files that are source as a tracefile, the format of lcov's geninfo(1).
// Paths says where a reader of the tracefile will find each.
func WriteLCOV(out io.Writer, files []*File, paths map[*File]string) error {
	w := bufio.NewWriter(out)
	for _, f := range files {
		if f.NoSource != "" {
			continue
		}
		fmt.Fprintf(w, "TN:\nSF:%s\n", words.OneLine(paths[f]))
		f.writeScripts(w)
		for _, line := range f.lines() {
			fmt.Fprintf(w, "DA:%d,%d\n", line, f.Passes[line])
		}
		fmt.Fprintf(w, "LF:%d\nLH:%d\nend_of_record\n", len(f.Passes), f.Run())
	}
	return w.Flush()
}

// writeScripts writes what the format calls functions. Those of a file must differ in name.
func (f *File) writeScripts(w io.Writer) {
	scripts := slices.SortedFunc(maps.Keys(f.Scripts), func(a, b Declaration) int {
		return cmp.Or(a.Line-b.Line, strings.Compare(a.Name, b.Name))
	})
	names, taken := make([]string, len(scripts)), map[string]bool{}
	for i, s := range scripts {
		names[i] = words.OneLine(s.Name)
		if taken[s.Name] {
			names[i] += fmt.Sprint("@", s.Line)
		}
		taken[s.Name] = true
		fmt.Fprintf(w, "FN:%d,%s\n", s.Line, names[i])
	}
	started := 0
	for i, s := range scripts {
		fmt.Fprintf(w, "FNDA:%d,%s\n", f.Scripts[s], names[i])
		if f.Scripts[s] > 0 {
			started++
		}
	}
	fmt.Fprintf(w, "FNF:%d\nFNH:%d\n", len(scripts), started)
}
