package config

import (
	"strconv"
	"strings"

	"github.com/goccy/go-yaml/ast"
)

// memoryUnits are powers of 1024 however they are spelt, as for Docker and the JVM.
var memoryUnits = map[string]float64{
	"k": 1 << 10, "kb": 1 << 10, "ki": 1 << 10, "kib": 1 << 10,
	"m": 1 << 20, "mb": 1 << 20, "mi": 1 << 20, "mib": 1 << 20,
	"g": 1 << 30, "gb": 1 << 30, "gi": 1 << 30, "gib": 1 << 30,
	"t": 1 << 40, "tb": 1 << 40, "ti": 1 << 40, "tib": 1 << 40,
}

const (
	minMemory = 1 << 20
	maxMemory = 1 << 60
)

// memory reads an amount such as 4GB as bytes, and "off" as -1.
func (d *decoder) memory(node ast.Node) int64 {
	text := strings.ToLower(strings.TrimSpace(node.GetToken().Value))
	if isOff(text) {
		return -1
	}
	number := strings.TrimRight(text, "kmgtib")
	amount, err := strconv.ParseFloat(strings.TrimSpace(number), 64)
	bytes := amount * memoryUnits[text[len(number):]]
	if err == nil && bytes >= minMemory && bytes <= maxMemory {
		return int64(bytes)
	}
	d.fail(node, "expected an amount of memory with its unit, such as 512MB or 4GB, or off")
	return 0
}
