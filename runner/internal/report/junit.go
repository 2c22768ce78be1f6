package report

import (
	"encoding/xml"
	"fmt"
	"io"
)

// A JUnitCase is one test case. A case with neither note has passed.
type JUnitCase struct {
	Name    string     `xml:"name,attr"`
	Class   string     `xml:"classname,attr"`
	Status  string     `xml:"status,attr"`
	Time    string     `xml:"time,attr,omitempty"`
	Failure *JUnitNote `xml:"failure"`
	Skipped *JUnitNote `xml:"skipped"`
}

// A JUnitNote says why a case failed or was skipped.
type JUnitNote struct {
	Message string `xml:"message,attr"`
	Text    string `xml:",chardata"`
}

// WriteJUnit writes one suite, in the XML that CI systems read.
func WriteJUnit(w io.Writer, name string, cases []JUnitCase) error {
	var report struct {
		XMLName xml.Name `xml:"testsuites"`
		Suite   struct {
			Name     string      `xml:"name,attr"`
			Tests    int         `xml:"tests,attr"`
			Failures int         `xml:"failures,attr"`
			Errors   int         `xml:"errors,attr"`
			Skipped  int         `xml:"skipped,attr"`
			Cases    []JUnitCase `xml:"testcase"`
		} `xml:"testsuite"`
	}
	s := &report.Suite
	s.Name = name
	s.Tests = len(cases)
	s.Cases = cases
	for _, c := range cases {
		if c.Failure != nil {
			s.Failures++
		} else if c.Skipped != nil {
			s.Skipped++
		}
	}
	text, err := xml.MarshalIndent(report, "", "  ")
	if err != nil {
		return err
	}
	_, err = fmt.Fprintf(w, "%s%s\n", xml.Header, text)
	return err
}
