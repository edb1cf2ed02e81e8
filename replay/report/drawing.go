package report

import (
	_ "embed"
	"fmt"
	"strings"
)

// The report and the viewer draw with the colours and the outlines in this file.

// Theme is a style sheet that names the colours.
//
//go:embed theme.css
var Theme string

// SideColours is how many sides have a colour of their own in the [Theme].
const SideColours = 8

// Map is where things are at a tick.
type Map struct {
	Tick  uint32 `json:"tick"`
	Spots []Spot `json:"spots"`
}

// Spot is one thing on a map.
type Spot struct {
	Name    string  `json:"name"` // of its row
	Label   string  `json:"label,omitempty"`
	X       float64 `json:"x"`
	Z       float64 `json:"z"`
	Side    int     `json:"side,omitempty"`
	Team    string  `json:"team,omitempty"`  // in place of Side, for a game that does not just number its sides
	Minor   bool    `json:"minor,omitempty"` // not a unit
	Differs bool    `json:"differs,omitempty"`

	// Shape names the outline that it is drawn with, or is "" for a dot.
	Shape   string `json:"shape,omitempty"`
	Heading int    `json:"heading,omitempty"` // in degrees: 0 is north, and 90 west
}

// The shapes.
const (
	Vehicle   = "vehicle"
	Aircraft  = "aircraft"
	Structure = "structure"
	Shot      = "shot"
	Feature   = "feature"
)

// Outline is the corners of a shape that faces north, with x and z from -1 to 1.
type Outline [][2]float64

// Outlines gives that of each shape.
var Outlines = map[string]Outline{
	Vehicle:   {{0, -1}, {0.75, -0.1}, {0.75, 0.9}, {0, 0.55}, {-0.75, 0.9}, {-0.75, -0.1}},
	Aircraft:  {{0, -1}, {0.25, -0.1}, {1, 0.7}, {0, 0.35}, {-1, 0.7}, {-0.25, -0.1}},
	Structure: {{-0.75, -1}, {0.75, -1}, {1, -0.75}, {1, 1}, {-1, 1}, {-1, -0.75}},
	Shot:      {{0, -1}, {0.4, -0.5}, {0, 1}, {-0.4, -0.5}},
	Feature:   {{-0.6, -1}, {0.6, -1}, {1, -0.6}, {1, 0.6}, {0.6, 1}, {-0.6, 1}, {-1, 0.6}, {-1, -0.6}},
}

// points gives the outline as SVG takes it.
func (o Outline) points() string {
	var corners []string
	for _, corner := range o {
		corners = append(corners, fmt.Sprint(corner[0], ",", corner[1]))
	}
	return strings.Join(corners, " ")
}
