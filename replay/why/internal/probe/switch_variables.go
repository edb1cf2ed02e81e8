package probe

// This file has the switches that put a package-level variable back as it was.

import (
	"reflect"
	"slices"
	"sync"
)

type variable struct {
	key     string
	pointer reflect.Value
}

var (
	variables  []variable
	isVariable = map[object]bool{}
	marked     []image // of each variable
)

// Variable registers a package-level variable, while its package is initialised.
func Variable(key string, pointer any) {
	variables = append(variables, variable{key, reflect.ValueOf(pointer)})
	isVariable[objectOf(reflect.ValueOf(pointer))] = true
}

func imagesOfVariables() (images []image) {
	for _, v := range variables {
		images = append(images, takeImage(v.pointer))
	}
	return images
}

// restoreVariables puts back those whose switches are Fixed. Only one that has changed reaches its switch.
func restoreVariables(images []image) {
	var chosen []image
	for i, im := range images {
		if im.changed() && settingOf(variables[i].key) == Fixed {
			chosen = append(chosen, im)
		}
	}
	for _, im := range chosen {
		im.restore()
	}
}

// markVariables puts each sync.Once last. Resetting one may also reset the variable that it guards, and a
// search prefers the switches that are reached first.
func markVariables() {
	isOnce := func(v variable) bool { return v.pointer.Type() == reflect.TypeFor[*sync.Once]() }
	slices.SortStableFunc(variables, func(a, b variable) int { return compareBools(isOnce(a), isOnce(b)) })
	marked = imagesOfVariables()
}

func resetVariables() {
	if plan == nil || !plan.ResetAll {
		restoreVariables(marked)
		return
	}
	for _, im := range marked {
		im.restore()
	}
}
