package inspect

// Page says which part of a long list is shown.
type Page struct {
	Number int `json:"number"` // from 1
	First  int `json:"first"`  // of the items that it shows, from 1
	Last   int `json:"last"`
	Items  int `json:"items"` // in the whole list

	Differing     int `json:"differing"`               // how many of those differ
	NextDiffering int `json:"nextDiffering,omitempty"` // the next other page that has any, going round
}

// Paginate returns a page of a list. For the number 0 it takes the one that has the wanted index, if that is not -1.
func Paginate[Item any](items []Item, number, wanted int, differs func(Item) bool) ([]Item, Page) {
	pageOf := func(index int) int { return max(index, 0)/PageSize + 1 }
	p := Page{Number: min(number, pageOf(len(items)-1)), Items: len(items)}
	if number <= 0 {
		p.Number = pageOf(wanted)
	}
	p.First, p.Last = (p.Number-1)*PageSize+1, min(p.Number*PageSize, len(items))
	for i := range items {
		at := (p.Last + i) % len(items)
		if !differs(items[at]) {
			continue
		}
		p.Differing++
		if p.NextDiffering == 0 && pageOf(at) != p.Number {
			p.NextDiffering = pageOf(at)
		}
	}
	return items[p.First-1 : p.Last], p
}
