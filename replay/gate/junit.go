package gate

import (
	"encoding/xml"
	"fmt"
	"io"
	"strings"
)

type junitSuite struct {
	Name     string      `xml:"name,attr"`
	Tests    int         `xml:"tests,attr"`
	Failures int         `xml:"failures,attr"`
	Errors   int         `xml:"errors,attr"`
	Cases    []junitCase `xml:"testcase"`
}

type junitCase struct {
	Class   string        `xml:"classname,attr"`
	Name    string        `xml:"name,attr"`
	Seconds string        `xml:"time,attr"`
	Failure *junitProblem `xml:"failure"`
	Error   *junitProblem `xml:"error"`
	Output  string        `xml:"system-out"`
}

type junitProblem struct {
	Message string `xml:"message,attr"`
	Text    string `xml:",chardata"`
}

// WriteJUnit writes the results as JUnit XML, with one test case a file. The first line
// of a result's text is the message of a failure.
func (results Results) WriteJUnit(w io.Writer) error {
	suite := junitSuite{Name: "kbot-replay verify", Tests: len(results)}
	for _, r := range results {
		c := junitCase{
			Class:   "verify",
			Name:    r.Path,
			Seconds: fmt.Sprintf("%.3f", r.Elapsed.Seconds()),
			Output:  r.String(),
		}
		switch {
		case r.Fails():
			headline, _, _ := strings.Cut(c.Output, "\n")
			c.Failure = &junitProblem{headline, r.withError()}
			suite.Failures++
		case !r.passes():
			c.Error = &junitProblem{r.Error, r.withError()}
			suite.Errors++
		}
		suite.Cases = append(suite.Cases, c)
	}
	text, err := xml.MarshalIndent(struct {
		XMLName xml.Name   `xml:"testsuites"`
		Suite   junitSuite `xml:"testsuite"`
	}{Suite: suite}, "", "  ")
	if err == nil {
		_, err = fmt.Fprintf(w, "%s%s\n", xml.Header, text)
	}
	return err
}
