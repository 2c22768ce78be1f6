package config

import (
	"errors"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/goccy/go-yaml/ast"
)

// A Budget is what may be spent on one task, and on all of a spec, over every start.
type Budget struct{ Task, Run Caps }

// Caps bound what agents spend. Zero means no limit.
type Caps struct {
	Cost   float64 // in US dollars
	Tokens int64   // in and out, cached ones included
	Time   time.Duration
}

// Set reads one cap, "cost", "tokens" or "time", as a person writes it: $20, 1.5M, 8h, or off.
func (c *Caps) Set(name, value string) error {
	value = strings.ToLower(strings.TrimSpace(value))
	off := isOff(value)
	switch name {
	case "cost":
		c.Cost = parseAmount(strings.TrimSuffix(strings.TrimPrefix(value, "$"), "usd"))
		if c.Cost == 0 && !off {
			return errors.New("expected US dollars, such as 20 or 0.50, or off")
		}
	case "tokens":
		scaled := strings.NewReplacer("k", "e3", "m", "e6", "b", "e9", "_", "").Replace(value)
		c.Tokens = int64(math.Ceil(parseAmount(scaled)))
		if c.Tokens == 0 && !off {
			return errors.New("expected a number of tokens, such as 500k or 20M, or off")
		}
	case "time":
		c.Time, _ = time.ParseDuration(value)
		if c.Time <= 0 && !off {
			return errors.New("expected a length of time, such as 90m or 8h, or off")
		}
	default:
		return errors.New("the caps are cost, tokens and time")
	}
	return nil
}

// parseAmount returns a positive number of a plausible size, or else 0.
func parseAmount(text string) float64 {
	const maxAmount = 1e12
	n, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
	if err == nil && n > 0 && n < maxAmount {
		return n
	}
	return 0
}

func (b *Budget) read(d *decoder, node ast.Node) {
	caps := func(c *Caps) func(ast.Node) {
		readers := keyReaders{}
		for _, name := range []string{"cost", "tokens", "time"} {
			readers[name] = func(n ast.Node) {
				if err := c.Set(name, n.GetToken().Value); err != nil {
					d.fail(n, "%v", err)
				}
			}
		}
		return func(n ast.Node) { d.mapping(n, readers) }
	}
	d.mapping(node, keyReaders{"task": caps(&b.Task), "run": caps(&b.Run)})
}
