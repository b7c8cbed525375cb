package figures

import (
	"database/sql/driver"
	"slices"
	"strconv"

	rel "github.com/spvdb/spvdb/internal/db/relation"
	"github.com/spvdb/spvdb/internal/gpu/wire"
)

// common lists the columns of gpu_costs, each with the statistics that add up to it: RADV's, and then other drivers'.
var common = []struct {
	name, doc  string
	statistics []string
}{
	{"registers", "Vector registers, as they are allocated.", []string{"VGPRs", "Register Count"}},
	{"scalar_registers", "Scalar registers.", []string{"SGPRs"}},
	{"spills", "Vector and scalar registers that were spilled.", []string{"Spilled VGPRs", "Spilled SGPRs", "Spill Count"}},
	{"instructions", "Machine instructions.", []string{"Instructions", "Instruction Count"}},
	{"code_bytes", "The size of the machine code.", []string{"Code size", "Binary Size"}},
	{"occupancy", "Subgroups that one SIMD can hold at once. More is better.", []string{"Subgroups per SIMD"}},
	{"cycles", "The compiler's estimate of one subgroup's latency. It is no timing.", []string{"Latency", "Cycle Count"}},
}

func commonColumns() (columns []rel.Column) {
	for _, c := range common {
		columns = append(columns, rel.Column{Name: c.name, Type: rel.Integer, Doc: c.doc})
	}
	return columns
}

func commonValues(statistics []wire.Statistic) []driver.Value {
	values := make([]driver.Value, len(common))
	for i, c := range common {
		var sum int64
		for _, s := range statistics {
			if !slices.Contains(c.statistics, s.Name) {
				continue
			}
			if n, err := strconv.ParseInt(s.Value, 10, 64); err == nil {
				sum += n
				values[i] = sum
			}
		}
	}
	return values
}
