package gamedata

import (
	"slices"
	"strconv"

	"github.com/kbot-replay/kbot-replay/sim/gamedata/internal/tdf"
	"github.com/kbot-replay/kbot-replay/sim/gamedata/internal/vfs"
)

// menus merges the lists of [CANBUILD] with the entries of some download files, into one section
// for each builder whose keys count from canbuild1. It leaves out the units that are not known,
// unless known is nil.
func (f *files) menus(canBuild *tdf.Section, downloads []*vfs.File, known []*tdf.Section) (table []*tdf.Section) {
	byBuilder := map[string]*tdf.Section{}
	listed := map[[2]string]bool{}
	defined := func(p place, name string) bool {
		ok := known == nil || find(known, canonical(name), sectionName) != nil
		if !ok {
			f.undefined(p, "unit", name, known)
		}
		return ok
	}
	add := func(p place, builder, product string) {
		builder, product = canonical(builder), canonical(product)
		if byBuilder[builder] == nil {
			byBuilder[builder] = &tdf.Section{Name: builder, File: p.file, Line: p.line}
			table = append(table, byBuilder[builder])
		}
		if menu := byBuilder[builder]; !listed[[2]string{builder, product}] {
			listed[[2]string{builder, product}] = true
			key := "canbuild" + strconv.Itoa(len(menu.Fields)+1)
			menu.Fields = append(menu.Fields, tdf.Field{Key: key, Value: product, File: p.file, Line: p.line})
		}
	}
	for _, list := range canBuild.Children() {
		if !defined(place{list.File, list.Line}, list.Name) {
			continue
		}
		for _, item := range inOrder(list.Fields, "canbuild", fieldKey) {
			if p := (place{list.FileOf(&item), item.Line}); item.Value != "" && defined(p, item.Value) {
				add(p, list.Name, item.Value)
			}
		}
	}
	for _, file := range downloads {
		for _, entry := range f.parse(file).Children() {
			builder, product := entry.Value("unitmenu"), entry.Value("unitname")
			if defined(at(entry, "unitmenu"), builder) && defined(at(entry, "unitname"), product) {
				add(at(entry, "unitname"), builder, product)
			}
		}
	}
	for _, menu := range table {
		menu.SortFields()
	}
	slices.SortFunc(table, byName)
	return table
}
