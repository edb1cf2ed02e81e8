package gamedata

import (
	"slices"
	"strconv"

	"github.com/kbot-replay/kbot-replay/sim/defs/tdf"
	"github.com/kbot-replay/kbot-replay/sim/gamedata/internal/vfs"
)

// menus merges the lists of [CANBUILD] with the entries of some download files, into one section
// for each builder whose keys count from canbuild1. It leaves out the units that are not known,
// unless known is nil.
func (f *files) menus(canBuild *tdf.Section, downloads []*vfs.File, known []*tdf.Section) (table []*tdf.Section) {
	byBuilder := map[string]*tdf.Section{}
	listed := map[[2]string]bool{}
	defined := func(p tdf.Place, name string) bool {
		ok := known == nil || tdf.Find(known, tdf.Canonical(name)) != nil
		if !ok {
			f.Undefined(p, "unit", name, known)
		}
		return ok
	}
	add := func(p tdf.Place, builder, product string) {
		builder, product = tdf.Canonical(builder), tdf.Canonical(product)
		if byBuilder[builder] == nil {
			byBuilder[builder] = &tdf.Section{Name: builder, Place: p}
			table = append(table, byBuilder[builder])
		}
		if menu := byBuilder[builder]; !listed[[2]string{builder, product}] {
			listed[[2]string{builder, product}] = true
			key := "canbuild" + strconv.Itoa(len(menu.Fields)+1)
			menu.Fields = append(menu.Fields, tdf.Field{Key: key, Value: product, File: p.File, Line: p.Line})
		}
	}
	for _, list := range canBuild.Children() {
		if !defined(list.Place, list.Name) {
			continue
		}
		for _, item := range list.NumberedFields("canbuild") {
			if p := list.PlaceOf(&item); item.Value != "" && defined(p, item.Value) {
				add(p, list.Name, item.Value)
			}
		}
	}
	for _, file := range downloads {
		for _, entry := range f.parse(file).Children() {
			builder, product := entry.Value("unitmenu"), entry.Value("unitname")
			if defined(entry.At("unitmenu"), builder) && defined(entry.At("unitname"), product) {
				add(entry.At("unitname"), builder, product)
			}
		}
	}
	for _, menu := range table {
		menu.SortFields()
	}
	slices.SortFunc(table, byName)
	return table
}
