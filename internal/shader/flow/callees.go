package flow

// CallCount is a function, and how many calls of it another one has.
type CallCount struct {
	*Function
	Count int
}

// CallCounts returns each function that f calls, in the order of the first calls.
func (f *Function) CallCounts() (callees []CallCount) {
	at := map[*Function]int{}
	for _, call := range f.Calls {
		if _, seen := at[call.Callee]; !seen {
			at[call.Callee] = len(callees)
			callees = append(callees, CallCount{Function: call.Callee})
		}
		callees[at[call.Callee]].Count++
	}
	return callees
}
