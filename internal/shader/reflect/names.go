package reflect

import spv "github.com/spvdb/spvdb/spvparse"

// DebugName returns what OpName calls an id, or "".
func (m *Module) DebugName(id spv.ID) string { return m.annotationsOf(whole(id)).name }
