package nav

import (
	"slices"
	"testing"

	"pgregory.net/rapid"
)

func TestRunsAndPatchesHoldTheCellsOfABitmap(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		width, height := rapid.Int32Range(1, 200).Draw(t, "width"), rapid.Int32Range(1, 9).Draw(t, "height")
		perRow := (width + runCells - 1) / runCells
		b, want := NewBitmap(width, height), make([]uint32, perRow*height)
		for _, n := range rapid.SliceOf(rapid.Int32Range(0, width*height-1)).Draw(t, "cells") {
			c := Cell{n % width, n / width}
			b.Set(c, true)
			want[c.Z*perRow+c.X/runCells] |= 1 << (c.X % runCells)
		}
		pasted, got := NewBitmap(width, height), make([]uint32, len(want))
		pasted.Paste(b.Cut(Rect{W: width, H: height}, nil))
		pasted.AddTo(got)
		if !slices.Equal(got, want) {
			t.Fatalf("got %x, want %x", got, want)
		}
		for first := range b.Runs {
			t.Fatalf("the cut has left cells from %v", first)
		}
	})
}
