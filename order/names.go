package order

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// Kinds returns every kind of order, in rising order.
func Kinds() []Kind {
	var all []Kind
	for k := range Kind(len(kinds)) {
		if k.known() {
			all = append(all, k)
		}
	}
	return all
}

// String gives the kind's name in lower case, as in "selfdestruct".
func (k Kind) String() string {
	if !k.known() {
		return "kind " + strconv.Itoa(int(k))
	}
	return kinds[k].name
}

// ParseKind reads a kind's name. Letter case, hyphens, underscores and spaces
// do not count.
func ParseKind(name string) (Kind, error) {
	all := Kinds()
	names := make([]string, len(all))
	for i, k := range all {
		names[i] = k.String()
	}
	i, err := lookUp("kind of order", name, names, nil)
	if err != nil {
		return 0, err
	}
	return all[i], nil
}

// lookUp returns the position of name in names, or else in aliases.
func lookUp(what, name string, names, aliases []string) (int, error) {
	plain := strings.NewReplacer("-", "", "_", "", " ", "")
	matches := func(known string) bool { return strings.EqualFold(plain.Replace(known), plain.Replace(name)) }
	if i := max(slices.IndexFunc(names, matches), slices.IndexFunc(aliases, matches)); i >= 0 {
		return i, nil
	}
	return 0, fmt.Errorf("%.40q is not a %s; use one of %s", name, what, strings.Join(names, ", "))
}
