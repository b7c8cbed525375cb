package vulkan

import (
	"encoding/json"
	"fmt"
	"math"
	"strconv"
	"strings"
)

const millionthsInOne = 1e6

// Millionths returns a number as a fractional limit holds it. Rounding keeps the order of two
// numbers, so a value within a limit never comes out past it. x must not be NaN.
func Millionths(x float64) int64 {
	const most = 1 << 62
	return int64(max(-most, min(math.Round(x*millionthsInOne), most)))
}

// Fractional sets IsFractional.
func (l *Limit) Fractional() *Limit {
	l.IsFractional = true
	return l
}

// Format writes a value or a bound of the limit in Vulkan's own unit.
func (l *Limit) Format(value int64) string {
	if l.IsFractional {
		return strconv.FormatFloat(float64(value)/millionthsInOne, 'f', -1, 64)
	}
	return strconv.FormatInt(value, 10)
}

func isFractional(key Key) bool {
	l := LimitByKey(key)
	return l != nil && l.IsFractional
}

func (f Facts) addFraction(key Key, text json.RawMessage) error {
	value, err := strconv.ParseFloat(strings.Trim(string(text), `"`), 64)
	if err != nil || math.IsNaN(value) {
		return fmt.Errorf("%s is not a number", text)
	}
	f.add(key, Millionths(value))
	return nil
}
