package link

import (
	"fmt"
	"strings"

	"github.com/spvdb/spvdb/internal/shader/reflect"
	spv "github.com/spvdb/spvdb/spvparse"
)

// sharedData is what an entry point passes to other stages, or takes from them, with no location.
type sharedData struct {
	task, attribute               *datum
	payloads, callables           []datum // that it passes
	incomingPayload, incomingCall *datum
}

// datum is a payload, callable data or a hit attribute.
type datum struct {
	name, typeText string
	bytes          int64
	// scalars names its scalars in order. Compilers differ in the structs that they wrap them in.
	scalars string
}

func (d datum) String() string { return fmt.Sprintf("%s (%s, %d bytes)", d.name, d.typeText, d.bytes) }

func (d datum) matches(other datum) bool { return d.bytes == other.bytes && d.scalars == other.scalars }

func sharedDataOf(e *reflect.EntryPoint) (data sharedData) {
	for _, v := range e.Variables {
		switch v.StorageClass {
		case spv.StorageClassTaskPayloadWorkgroupEXT:
			data.task = datumOf(v)
		case spv.StorageClassHitAttributeKHR:
			data.attribute = datumOf(v)
		case spv.StorageClassRayPayloadKHR:
			data.payloads = append(data.payloads, *datumOf(v))
		case spv.StorageClassCallableDataKHR:
			data.callables = append(data.callables, *datumOf(v))
		case spv.StorageClassIncomingRayPayloadKHR:
			data.incomingPayload = datumOf(v)
		case spv.StorageClassIncomingCallableDataKHR:
			data.incomingCall = datumOf(v)
		}
	}
	return data
}

func datumOf(v *reflect.Variable) *datum {
	return &datum{v.Label(), v.Type.Text, v.Type.Packed.V, scalarLists{}.of(v.Type)}
}

// mostSpelled bounds a list of scalars. Past it, only sizes are compared.
const mostSpelled = 1024

// scalarLists remembers types, as structs may share members at every level.
type scalarLists map[*reflect.Type]string

func (known scalarLists) of(t *reflect.Type) string {
	list, found := known[t]
	if found {
		return list
	}
	switch {
	case t.Opcode == spv.OpTypeStruct:
		for i := 0; i < len(t.Fields) && len(list) < mostSpelled; i++ {
			list += known.of(t.Fields[i].Type)
		}
	case t.IsArray() || t.IsVector() || t.Opcode == spv.OpTypeMatrix:
		list = strings.Repeat(known.of(t.Element), int(min(max(t.Length.V, 0), mostSpelled)))
	case t.Opcode == spv.OpTypePointer:
		list = "pointer "
	default:
		list = t.Text + " "
	}
	known[t] = strings.Clone(list[:min(len(list), mostSpelled)])
	return known[t]
}
