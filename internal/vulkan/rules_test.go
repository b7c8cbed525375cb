package vulkan_test

// Profiles are read only for the facts that rules ask about, so these tests need the rules.
import _ "github.com/spvdb/spvdb/internal/shader/needs"
