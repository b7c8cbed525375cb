// Creates one pipeline under the validation layer, and prints the id of each error that the layer raises.
//
//   create_pipeline MINOR_VERSION ARGUMENT...
//
//   without=NAME              leave a feature or an extension off
//   with=EXTENSION            turn on an extension that is otherwise off
//   binding=NUMBER,TYPE,COUNT a binding of set 0; TYPE is a VkDescriptorType. ,STAGES,FLAGS may follow
//   group=TYPE,G,C,A,I        a ray tracing shader group; -1 is no shader
//   NAME=NUMBER               a piece of state, under the name that `setting` asks for below
//   push=BYTES                a push constant range
//   stage=BIT,FILE            a module; BIT is a VkShaderStageFlagBits
//
// It exits with 0 whatever the layer says of the pipeline, and with 2 if it could not get that far.
//
// The test writes device.h. It has a line STRUCT(type, sType, minor version, extension or NULL) for
// each struct of features, and FEATURE(type, member) for each member.

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <vulkan/vulkan.h>

enum { MOST = 64 };

static int argument_count;
static char **arguments;
static int errors;

#define STRUCT(type, tag, minor, extension) static type the_##type = {.sType = tag};
#define FEATURE(type, member)
#include "device.h"
#undef STRUCT
#undef FEATURE

static VkPhysicalDeviceFeatures2 all_features = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2};
#define the_VkPhysicalDeviceFeatures all_features.features

static void require(bool condition, const char *what) {
    if (!condition) {
        fprintf(stderr, "could not %s\n", what);
        exit(2);
    }
}

static bool is_given(const char *prefix, const char *name) {
    for (int i = 0; name != NULL && i < argument_count; i++) {
        if (strncmp(arguments[i], prefix, strlen(prefix)) == 0 && strcmp(arguments[i] + strlen(prefix), name) == 0) {
            return true;
        }
    }
    return false;
}

static bool is_left_off(const char *name) { return is_given("without=", name); }

static double setting(const char *name, double otherwise) {
    size_t length = strlen(name);
    for (int i = 0; i < argument_count; i++) {
        if (strncmp(arguments[i], name, length) == 0 && arguments[i][length] == '=') {
            return atof(arguments[i] + length + 1);
        }
    }
    return otherwise;
}

#define MEMBER(state, member) .member = setting(#state "." #member, 0)

// Returning true keeps an invalid call from the driver.
static VKAPI_ATTR VkBool32 VKAPI_CALL report(VkDebugUtilsMessageSeverityFlagBitsEXT severity, VkDebugUtilsMessageTypeFlagsEXT types,
                                             const VkDebugUtilsMessengerCallbackDataEXT *data, void *unused) {
    printf("%s\n", data->pMessageIdName);
    fprintf(stderr, "%s\n", data->pMessage);
    errors++;
    return VK_TRUE;
}

// Ends the run once the layer has spoken, as what it refused was not created.
static void judged(VkResult result, const char *what) {
    if (errors > 0) {
        fflush(stdout);
        _Exit(0);
    }
    require(result == VK_SUCCESS, what);
}

static VkInstance create_instance(uint32_t minor) {
    VkApplicationInfo application = {.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO, .apiVersion = VK_MAKE_API_VERSION(0, 1, minor, 0)};
    VkInstanceCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
        .pApplicationInfo = &application,
        .enabledLayerCount = 1,
        .ppEnabledLayerNames = (const char *[]){"VK_LAYER_KHRONOS_validation"},
        .enabledExtensionCount = 1,
        .ppEnabledExtensionNames = (const char *[]){VK_EXT_DEBUG_UTILS_EXTENSION_NAME},
    };
    VkInstance instance;
    require(vkCreateInstance(&info, NULL, &instance) == VK_SUCCESS, "create an instance with the validation layer");

    VkDebugUtilsMessengerCreateInfoEXT listener = {
        .sType = VK_STRUCTURE_TYPE_DEBUG_UTILS_MESSENGER_CREATE_INFO_EXT,
        .messageSeverity = VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT,
        .messageType = VK_DEBUG_UTILS_MESSAGE_TYPE_VALIDATION_BIT_EXT,
        .pfnUserCallback = report,
    };
    PFN_vkCreateDebugUtilsMessengerEXT listen =
        (PFN_vkCreateDebugUtilsMessengerEXT)vkGetInstanceProcAddr(instance, "vkCreateDebugUtilsMessengerEXT");
    VkDebugUtilsMessengerEXT messenger;
    require(listen(instance, &listener, NULL, &messenger) == VK_SUCCESS, "listen to the layer");
    return instance;
}

static const char *extensions[MOST];
static uint32_t extension_count;

static void chain(void *features, const char *extension) {
    if (extension != NULL) {
        if (is_left_off(extension)) {
            return;
        }
        extensions[extension_count++] = extension;
        if (strcmp(extension, VK_KHR_ACCELERATION_STRUCTURE_EXTENSION_NAME) == 0) {
            extensions[extension_count++] = VK_KHR_DEFERRED_HOST_OPERATIONS_EXTENSION_NAME;
        }
    }
    ((VkBaseOutStructure *)features)->pNext = all_features.pNext;
    all_features.pNext = features;
}

static VkDevice create_device(VkInstance instance, uint32_t version) {
    uint32_t one = 1;
    VkPhysicalDevice physical;
    require(vkEnumeratePhysicalDevices(instance, &one, &physical) == VK_SUCCESS && one == 1, "find exactly one device");

#define STRUCT(type, tag, minor, extension) if (minor <= version || is_given("with=", extension)) chain(&the_##type, extension);
#define FEATURE(type, member)
#include "device.h"
#undef STRUCT
#undef FEATURE
    vkGetPhysicalDeviceFeatures2(physical, &all_features);
#define STRUCT(type, tag, minor, extension)
#define FEATURE(type, member) if (is_left_off(#member)) the_##type.member = VK_FALSE;
#include "device.h"

    VkDeviceQueueCreateInfo queue = {.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO, .queueCount = 1, .pQueuePriorities = (float[]){1}};
    VkDeviceCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
        .pNext = &all_features,
        .queueCreateInfoCount = 1,
        .pQueueCreateInfos = &queue,
        .enabledExtensionCount = extension_count,
        .ppEnabledExtensionNames = extensions,
    };
    VkDevice device;
    require(vkCreateDevice(physical, &info, NULL, &device) == VK_SUCCESS && errors == 0, "create a valid device");
    return device;
}

static VkPipelineLayout create_layout(VkDevice device) {
    VkDescriptorSetLayoutBinding bindings[MOST];
    VkPushConstantRange range = {.stageFlags = VK_SHADER_STAGE_ALL};
    VkDescriptorBindingFlags flags[MOST];
    VkDescriptorSetLayoutBindingFlagsCreateInfo flags_info = {
        .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_BINDING_FLAGS_CREATE_INFO,
        .pBindingFlags = flags,
    };
    VkDescriptorSetLayoutCreateInfo set_info = {
        .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
        .flags = setting("setFlags", 0),
        .pBindings = bindings,
    };
    for (int i = 0; i < argument_count; i++) {
        unsigned number, type, count, stages = VK_SHADER_STAGE_ALL, own_flags = 0;
        if (sscanf(arguments[i], "binding=%u,%u,%u,%u,%u", &number, &type, &count, &stages, &own_flags) >= 3) {
            flags[flags_info.bindingCount++] = own_flags;
            bindings[set_info.bindingCount++] = (VkDescriptorSetLayoutBinding){number, type, count, stages, NULL};
        }
        if (own_flags != 0) {
            set_info.pNext = &flags_info;
        }
        sscanf(arguments[i], "push=%u", &range.size);
    }
    VkDescriptorSetLayout set;
    judged(vkCreateDescriptorSetLayout(device, &set_info, NULL, &set), "create a set layout");
    VkPipelineLayoutCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
        .setLayoutCount = setting("sets", 1),
        .pSetLayouts = (VkDescriptorSetLayout[]){set, set},
        .pushConstantRangeCount = range.size > 0,
        .pPushConstantRanges = &range,
    };
    VkPipelineLayout layout;
    judged(vkCreatePipelineLayout(device, &info, NULL, &layout), "create a pipeline layout");
    return layout;
}

static VkPipelineShaderStageCreateInfo create_stage(VkDevice device, VkShaderStageFlagBits bit, const char *path) {
    static uint32_t words[1 << 16];
    FILE *file = fopen(path, "rb");
    require(file != NULL, "open a module");
    VkShaderModuleCreateInfo info = {.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, .pCode = words};
    info.codeSize = fread(words, 1, sizeof words, file);
    require(feof(file), "read a module whole");
    fclose(file);
    VkPipelineShaderStageCreateInfo stage = {.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO, .stage = bit, .pName = "main"};
    judged(vkCreateShaderModule(device, &info, NULL, &stage.module), "create a module");
    return stage;
}

static VkRenderPass create_render_pass(VkDevice device) {
    VkAttachmentDescription color = {
        .format = VK_FORMAT_R8G8B8A8_UNORM,
        .samples = VK_SAMPLE_COUNT_1_BIT,
        .loadOp = VK_ATTACHMENT_LOAD_OP_DONT_CARE,
        .finalLayout = VK_IMAGE_LAYOUT_GENERAL,
    };
    VkAttachmentDescription depth = color;
    depth.format = VK_FORMAT_D16_UNORM;
    depth.stencilLoadOp = VK_ATTACHMENT_LOAD_OP_DONT_CARE;
    VkSubpassDescription subpass = {
        .colorAttachmentCount = 1,
        .pColorAttachments = &(VkAttachmentReference){0, VK_IMAGE_LAYOUT_GENERAL},
        .pDepthStencilAttachment = &(VkAttachmentReference){1, VK_IMAGE_LAYOUT_GENERAL},
    };
    VkRenderPassCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_RENDER_PASS_CREATE_INFO,
        .attachmentCount = 2,
        .pAttachments = (VkAttachmentDescription[]){color, depth},
        .subpassCount = 1,
        .pSubpasses = &subpass,
    };
    VkRenderPass pass;
    require(vkCreateRenderPass(device, &info, NULL, &pass) == VK_SUCCESS, "create a render pass");
    return pass;
}

static VkResult create_graphics(VkDevice device, VkPipelineLayout layout, const VkPipelineShaderStageCreateInfo *stages, uint32_t count) {
    VkShaderStageFlags present = 0;
    for (uint32_t i = 0; i < count; i++) {
        present |= stages[i].stage;
    }
    bool patches = present & VK_SHADER_STAGE_TESSELLATION_CONTROL_BIT;
    uint32_t attachments = setting("attachments", 1), viewports = setting("viewportState.viewportCount", 1);
    VkFormat formats[MOST];
    VkViewport views[MOST];
    for (int i = 0; i < MOST; i++) {
        formats[i] = VK_FORMAT_R8G8B8A8_UNORM;
        views[i] = (VkViewport){.width = 1, .height = 1};
    }
    // A view mask, even of 0, asks for dynamic rendering.
    bool has_pass = setting("viewMask", -1) < 0;
    VkPipelineRenderingCreateInfo rendering = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_RENDERING_CREATE_INFO,
        .viewMask = setting("viewMask", 0),
        .colorAttachmentCount = attachments,
        .pColorAttachmentFormats = formats,
        .depthAttachmentFormat = VK_FORMAT_D16_UNORM,
    };
    VkPipelineVertexInputDivisorStateCreateInfo divisors = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_DIVISOR_STATE_CREATE_INFO,
        .vertexBindingDivisorCount = 1,
        .pVertexBindingDivisors = &(VkVertexInputBindingDivisorDescription){0, setting("divisor", 1)},
    };
    VkGraphicsPipelineCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO,
        .pNext = has_pass ? NULL : &rendering,
        .pDynamicState = &(VkPipelineDynamicStateCreateInfo){
            .sType = VK_STRUCTURE_TYPE_PIPELINE_DYNAMIC_STATE_CREATE_INFO,
            .dynamicStateCount = setting("dynamic", -1) >= 0,
            .pDynamicStates = &(VkDynamicState){setting("dynamic", 0)},
        },
        .pDepthStencilState = &(VkPipelineDepthStencilStateCreateInfo){
            .sType = VK_STRUCTURE_TYPE_PIPELINE_DEPTH_STENCIL_STATE_CREATE_INFO,
            MEMBER(depthStencilState, depthBoundsTestEnable),
        },
        .stageCount = count,
        .pStages = stages,
        .pVertexInputState = &(VkPipelineVertexInputStateCreateInfo){
            .sType = VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO,
            .pNext = setting("divisor", 1) == 1 ? NULL : &divisors,
            .vertexBindingDescriptionCount = 1,
            .pVertexBindingDescriptions = &(VkVertexInputBindingDescription){0, 16, VK_VERTEX_INPUT_RATE_INSTANCE},
        },
        .pInputAssemblyState = &(VkPipelineInputAssemblyStateCreateInfo){
            .sType = VK_STRUCTURE_TYPE_PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO,
            .topology = setting("inputAssemblyState.topology", patches ? VK_PRIMITIVE_TOPOLOGY_PATCH_LIST : VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST),
            MEMBER(inputAssemblyState, primitiveRestartEnable),
        },
        .pTessellationState = &(VkPipelineTessellationStateCreateInfo){
            .sType = VK_STRUCTURE_TYPE_PIPELINE_TESSELLATION_STATE_CREATE_INFO,
            .patchControlPoints = 3,
        },
        .pViewportState = &(VkPipelineViewportStateCreateInfo){
            .sType = VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_STATE_CREATE_INFO,
            .viewportCount = viewports,
            .pViewports = views,
            .scissorCount = viewports,
            .pScissors = (VkRect2D[MOST]){{.extent = {1, 1}}},
        },
        .pRasterizationState = &(VkPipelineRasterizationStateCreateInfo){
            .sType = VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_STATE_CREATE_INFO,
            .lineWidth = setting("rasterizationState.lineWidth", 1),
            MEMBER(rasterizationState, depthClampEnable),
            MEMBER(rasterizationState, polygonMode),
            MEMBER(rasterizationState, depthBiasEnable),
            MEMBER(rasterizationState, depthBiasClamp),
        },
        .pMultisampleState = &(VkPipelineMultisampleStateCreateInfo){
            .sType = VK_STRUCTURE_TYPE_PIPELINE_MULTISAMPLE_STATE_CREATE_INFO,
            .rasterizationSamples = VK_SAMPLE_COUNT_1_BIT,
            MEMBER(multisampleState, sampleShadingEnable),
            MEMBER(multisampleState, alphaToOneEnable),
            MEMBER(multisampleState, alphaToCoverageEnable),
        },
        .pColorBlendState = &(VkPipelineColorBlendStateCreateInfo){
            .sType = VK_STRUCTURE_TYPE_PIPELINE_COLOR_BLEND_STATE_CREATE_INFO,
            MEMBER(colorBlendState, logicOpEnable),
            .attachmentCount = attachments,
            .pAttachments = (VkPipelineColorBlendAttachmentState[MOST]){{
                MEMBER(firstAttachment, colorWriteMask),
                MEMBER(firstAttachment, srcColorBlendFactor),
                MEMBER(firstAttachment, dstColorBlendFactor),
                MEMBER(firstAttachment, srcAlphaBlendFactor),
                MEMBER(firstAttachment, dstAlphaBlendFactor),
            }},
        },
        .layout = layout,
        .renderPass = has_pass ? create_render_pass(device) : VK_NULL_HANDLE,
    };
    VkPipeline pipeline;
    return vkCreateGraphicsPipelines(device, VK_NULL_HANDLE, 1, &info, NULL, &pipeline);
}

static VkResult create_compute(VkDevice device, VkPipelineLayout layout, VkPipelineShaderStageCreateInfo stage) {
    VkComputePipelineCreateInfo info = {.sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO, .stage = stage, .layout = layout};
    VkPipeline pipeline;
    return vkCreateComputePipelines(device, VK_NULL_HANDLE, 1, &info, NULL, &pipeline);
}

static VkResult create_ray_tracing(VkDevice device, VkPipelineLayout layout, const VkPipelineShaderStageCreateInfo *stages, uint32_t count) {
    VkRayTracingShaderGroupCreateInfoKHR groups[MOST];
    VkRayTracingPipelineCreateInfoKHR info = {
        .sType = VK_STRUCTURE_TYPE_RAY_TRACING_PIPELINE_CREATE_INFO_KHR,
        .stageCount = count,
        .pStages = stages,
        .pGroups = groups,
        .layout = layout,
    };
    for (int i = 0; i < argument_count; i++) {
        int type, general, closest, any, intersection;
        if (sscanf(arguments[i], "group=%d,%d,%d,%d,%d", &type, &general, &closest, &any, &intersection) == 5) {
            groups[info.groupCount++] = (VkRayTracingShaderGroupCreateInfoKHR){
                VK_STRUCTURE_TYPE_RAY_TRACING_SHADER_GROUP_CREATE_INFO_KHR, NULL, type, general, closest, any, intersection,
            };
        }
    }
    PFN_vkCreateRayTracingPipelinesKHR create =
        (PFN_vkCreateRayTracingPipelinesKHR)vkGetDeviceProcAddr(device, "vkCreateRayTracingPipelinesKHR");
    VkPipeline pipeline;
    return create(device, VK_NULL_HANDLE, VK_NULL_HANDLE, 1, &info, NULL, &pipeline);
}

int main(int argc, char **argv) {
    require(argc > 2 && argc < MOST, "make sense of the arguments");
    argument_count = argc - 2;
    arguments = argv + 2;
    uint32_t minor = atoi(argv[1]);
    VkDevice device = create_device(create_instance(minor), minor);
    VkPipelineLayout layout = create_layout(device);

    VkPipelineShaderStageCreateInfo stages[MOST];
    uint32_t count = 0;
    for (int i = 0; i < argument_count; i++) {
        unsigned bit;
        if (sscanf(arguments[i], "stage=%u", &bit) == 1) {
            stages[count++] = create_stage(device, bit, strchr(arguments[i], ',') + 1);
        }
    }
    require(count > 0, "find a stage");
    VkPipelineShaderStageRequiredSubgroupSizeCreateInfo size = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_REQUIRED_SUBGROUP_SIZE_CREATE_INFO,
        MEMBER(firstStage, requiredSubgroupSize),
    };
    stages[0].flags = setting("firstStage.flags", 0);
    stages[0].pNext = size.requiredSubgroupSize == 0 ? NULL : &size;
    if (stages[0].stage == VK_SHADER_STAGE_COMPUTE_BIT) {
        judged(create_compute(device, layout, stages[0]), "create the pipeline");
    } else if (stages[0].stage >= VK_SHADER_STAGE_RAYGEN_BIT_KHR) {
        judged(create_ray_tracing(device, layout, stages, count), "create the pipeline");
    } else {
        judged(create_graphics(device, layout, stages, count), "create the pipeline");
    }
    _Exit(0); // the layer would report all that is not destroyed
}
