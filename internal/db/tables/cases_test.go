package tables_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spvdb/spvdb/internal/testkit/dbtest"
	"github.com/spvdb/spvdb/internal/testkit/spvtest"
)

// Each key of expected.json, as SQL that gives its value in the same shape.
var caseQueries = map[string]string{
	"byte_order":       `SELECT json_quote(byte_order) FROM modules`,
	"capabilities":     `SELECT json_group_array(operands->>0 ORDER BY position) FROM instructions WHERE opcode = 'OpCapability' AND operands->>0 IN (SELECT capability FROM capabilities)`,
	"extensions":       `SELECT json_group_array(extension) FROM extensions`,
	"ext_inst_imports": `SELECT json_group_array(ext_set) FROM imports`,
	"output_vertices":  `SELECT operands->>0 FROM execution_modes WHERE mode = 'OutputVertices'`,
	"workgroup_size":   `SELECT json_array(local_size_x, local_size_y, local_size_z) FROM entry_points`,
	"workgroup_size_spec_ids": `SELECT json_group_array((SELECT spec_id FROM spec_constants WHERE constant_id = axis.value))
		FROM execution_modes JOIN entry_points USING (entry_id), json_each(operands) axis WHERE mode = 'LocalSizeId' AND spec_dependent`,
	"inputs":  interfaceOf("in"),
	"outputs": interfaceOf("out"),
	"bindings": `SELECT json_group_array(json_object('name', name, 'set', descriptor_set, 'binding', binding, 'descriptor_type', descriptor_type,
		'count', descriptor_count, 'size', block_size, 'runtime_array', ` + boolean("runtime_sized") + `, 'dims', json(array_dims), 'used', ` + boolean("accessed") + `,
		'image_format', image_format, 'input_attachment_index', input_attachment_index, 'multisampled', ` + boolean("image_ms") + `,
		'count_depends_on_spec_ids', (SELECT json_group_array(spec_id) FROM spec_constants WHERE b.spec_dependent),
		'counter', (SELECT json_object('name', name, 'set', descriptor_set, 'binding', binding) FROM bindings WHERE variable_id = b.counter_id),
		'members', ` + membersOfB + `) ORDER BY descriptor_set, binding, name DESC) FROM bindings b`,
	"push_constants": `SELECT json_group_array(json_object('name', name, 'offset', byte_offset, 'size', size, 'end', end_offset, 'members', ` + membersOfB + `)) FROM push_constants b`,
	"spec_constants": `SELECT json_group_array(json_object('name', name, 'spec_id', spec_id, 'default', value, 'bits', bits,
		'type', CASE substr(type, 1, 1) WHEN 'u' THEN 'uint' WHEN 'i' THEN 'int' ELSE 'float' END || substr(type, 2)) ORDER BY spec_id) FROM spec_constants`,
	"entry_points": `SELECT json_group_array(json_object('name', entry_point, 'model', stage, 'workgroup_size', json_array(local_size_x, local_size_y, local_size_z),
		'uses', (SELECT json_group_array(name ORDER BY binding) FROM entry_point_bindings WHERE entry_id = e.entry_id),
		'push_constants', (SELECT json_group_array(name) FROM entry_point_variables JOIN push_constants USING (variable_id) WHERE entry_id = e.entry_id))) FROM entry_points e`,
	"structs": `SELECT json_group_array(json_object('name', name, 'size', (SELECT max(byte_offset + size) FROM type_members WHERE type_id = s.type_id),
		'members', (SELECT json_group_array(json_object('name', m.name, 'offset', byte_offset, 'size', size, 'dims', json_array(t.length), 'points_to', ` + pointee("t.type") + `,
			'array_stride', (SELECT operands->>0 FROM decorations WHERE target_id = t.type_id AND decoration = 'ArrayStride')))
			FROM type_members m JOIN types t ON t.type_id = m.member_type_id WHERE m.type_id = s.type_id)))
		FROM types s WHERE type_id IN (SELECT element_type_id FROM types WHERE storage_class = 'PhysicalStorageBuffer') AND kind = 'Struct'`,
	"switch": `SELECT json_object('selector_id', operands->>0, 'default_label_id', operands->>1,
		'word_count', 1 + (SELECT sum(iif(is_id, 1, 2)) FROM operands WHERE position = i.position),
		'cases', json_array(json_object('value', operands->>2, 'label_id', operands->>3), json_object('value', operands->>4, 'label_id', operands->>5)))
		FROM instructions i WHERE opcode = 'OpSwitch'`,
}

func boolean(column string) string { return fmt.Sprintf("json(iif(%s, 'true', 'false'))", column) }

func after(column, marker string) string {
	return fmt.Sprintf("substr(%s, instr(%[1]s, '%s') + %d)", column, marker, len(marker))
}

func pointee(column string) string {
	rest := after(column, "ptr<PhysicalStorageBuffer, ")
	return fmt.Sprintf("substr(%s, 1, instr(%[1]s, '>') - 1)", rest)
}

var (
	matrixShape = fmt.Sprintf(`'columns', CAST(%s AS INTEGER), 'rows', CAST(substr(%[1]s, 3) AS INTEGER)`, after("type", "mat"))
	membersOfB  = `(SELECT json_group_array(json_object('name', name, 'offset', byte_offset, 'size', size, 'dims', json(array_dims), 'array_stride', array_stride,
		'matrix_stride', matrix_stride, 'row_major', ` + boolean("row_major") + `, 'points_to', ` + pointee("type") + `, ` + matrixShape + `))
		FROM block_members WHERE variable_id = b.variable_id AND depth = 0)`
)

func interfaceOf(direction string) string {
	const fields = `'name', name, 'location', location, 'location_count', location_count, 'format', format`
	return `SELECT json_group_array(json_object(` + fields + `, ` + matrixShape + `, 'per_vertex', ` + boolean("per_vertex") + `, 'patch', ` + boolean("patch") + `,
		'dims', json_array(CAST(` + after("type", ", ") + ` AS INTEGER)),
		'members', (SELECT json_group_array(json_object(` + fields + `)) FROM interface_variables WHERE variable_id = v.variable_id AND member_path IS NOT NULL)) ORDER BY location)
		FROM interface_variables v WHERE member_path IS NULL AND location IS NOT NULL AND direction = '` + direction + `'`
}

// holds checks every key that want has, at every depth.
func holds(t *testing.T, where string, want, got json.RawMessage) {
	var wantObject, gotObject map[string]json.RawMessage
	var wantList, gotList []json.RawMessage
	if nested := ""; (want[0] == '{' || want[0] == '[') && json.Unmarshal(got, &nested) == nil { // SQLite quotes a subquery's JSON
		got = []byte(nested)
	}
	switch want[0] {
	case '{':
		require.NoError(t, json.Unmarshal(want, &wantObject))
		require.NoError(t, json.Unmarshal(got, &gotObject), where)
		for _, key := range slices.Sorted(maps.Keys(wantObject)) {
			require.Contains(t, gotObject, key, where)
			holds(t, where+"."+key, wantObject[key], gotObject[key])
		}
	case '[':
		require.NoError(t, json.Unmarshal(want, &wantList))
		require.NoError(t, json.Unmarshal(got, &gotList), where)
		require.Len(t, gotList, len(wantList), "%s: %s", where, got)
		for i := range wantList {
			holds(t, fmt.Sprintf("%s[%d]", where, i), wantList[i], gotList[i])
		}
	default:
		assert.JSONEq(t, string(want), string(got), where)
	}
}

func layoutTypes(db dbtest.DB) string {
	var objects []string
	for _, row := range db.Rows("@set-layout") {
		cells := strings.Split(row, "|")
		objects = append(objects, fmt.Sprintf(`{"set":%s,"binding":%s,"descriptor_type":%q}`, cells[3], cells[4], cells[5]))
	}
	return "[" + strings.Join(objects, ",") + "]"
}

func TestCasesThatOtherLibrariesGotWrong(t *testing.T) {
	var cases []struct {
		Name     string
		Expected map[string]json.RawMessage
	}
	require.NoError(t, json.Unmarshal(spvtest.Read(t, spvtest.Repo("testdata/cases/expected.json")), &cases))
	require.NotEmpty(t, cases)
	for _, c := range cases {
		t.Run(c.Name, func(t *testing.T) {
			db := dbtest.OfModule(t, spvtest.Read(t, spvtest.Repo("testdata/cases/"+c.Name+".spv")))
			db.Expect(`SELECT reflection_error FROM modules`, "NULL")
			for key, want := range c.Expected {
				if key == "layout_types" {
					holds(t, key, want, []byte(layoutTypes(db)))
				} else {
					holds(t, key, want, []byte(db.Rows(caseQueries[key])[0]))
				}
			}
		})
	}
}
