// A Vulkan loader that passes the real one's adapters off as hardware, and makes them misbehave on demand.
//
// FAULTS names a folder. Each fault is on while a file of its name is there:
//   open     no device opens
//   compile  the gather kernel does not compile
//   skip     dispatches are left out, as when a GPU aborts a pass
//   drop     whole submissions are left out, and reported as done
//   lose     the next submission loses the device, and deletes the file

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#define VK_NO_PROTOTYPES
#include <vulkan/vulkan.h>

static const char *path_of(const char *fault) {
    static _Thread_local char path[4096];
    snprintf(path, sizeof path, "%s/%s", getenv("FAULTS"), fault);
    return path;
}

static int is_on(const char *fault) { return access(path_of(fault), F_OK) == 0; }

static PFN_vkGetPhysicalDeviceProperties real_GetPhysicalDeviceProperties;
static PFN_vkCreateDevice real_CreateDevice;
static PFN_vkCreateComputePipelines real_CreateComputePipelines;
static PFN_vkCmdDispatch real_CmdDispatch;
static PFN_vkQueueSubmit real_QueueSubmit;
static PFN_vkQueueWaitIdle real_QueueWaitIdle;
static PFN_vkGetDeviceProcAddr real_GetDeviceProcAddr;

static void GetPhysicalDeviceProperties(VkPhysicalDevice adapter, VkPhysicalDeviceProperties *properties) {
    real_GetPhysicalDeviceProperties(adapter, properties);
    properties->deviceType = VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU;
    strcpy(properties->deviceName, "Faulty <test> GPU");
}

static VkResult CreateDevice(VkPhysicalDevice adapter, const VkDeviceCreateInfo *info,
                             const VkAllocationCallbacks *allocator, VkDevice *device) {
    return is_on("open") ? VK_ERROR_INITIALIZATION_FAILED : real_CreateDevice(adapter, info, allocator, device);
}

static VkResult CreateComputePipelines(VkDevice device, VkPipelineCache cache, uint32_t count,
                                       const VkComputePipelineCreateInfo *infos,
                                       const VkAllocationCallbacks *allocator, VkPipeline *pipelines) {
    if (is_on("compile") && strcmp(infos->stage.pName, "gather") == 0) {
        return VK_ERROR_INVALID_SHADER_NV;
    }
    return real_CreateComputePipelines(device, cache, count, infos, allocator, pipelines);
}

static void CmdDispatch(VkCommandBuffer commands, uint32_t x, uint32_t y, uint32_t z) {
    if (!is_on("skip")) {
        real_CmdDispatch(commands, x, y, z);
    }
}

static VkResult QueueWaitIdle(VkQueue queue) { return real_QueueWaitIdle(queue); }

static VkResult QueueSubmit(VkQueue queue, uint32_t count, const VkSubmitInfo *infos, VkFence fence) {
    if (count != 1) {
        return real_QueueSubmit(queue, count, infos, fence);
    }
    // Fences and semaphores are still signalled, so that nothing waits for ever.
    VkSubmitInfo info = *infos;
    info.commandBufferCount *= !is_on("drop");
    VkResult result = real_QueueSubmit(queue, 1, &info, fence);
    if (unlink(path_of("lose")) != 0) {
        return result;
    }
    // A lost device runs nothing more, so the caller is free to destroy what the work uses.
    real_QueueWaitIdle(queue);
    return VK_ERROR_DEVICE_LOST;
}

static PFN_vkVoidFunction GetDeviceProcAddr(VkDevice device, const char *name);

static PFN_vkVoidFunction wrap(const char *name, PFN_vkVoidFunction real) {
#define WRAP(function)                               \
    if (real && strcmp(name, "vk" #function) == 0) { \
        real_##function = (PFN_vk##function)real;    \
        return (PFN_vkVoidFunction)function;         \
    }
    WRAP(GetPhysicalDeviceProperties)
    WRAP(CreateDevice)
    WRAP(CreateComputePipelines)
    WRAP(CmdDispatch)
    WRAP(QueueSubmit)
    WRAP(QueueWaitIdle)
    WRAP(GetDeviceProcAddr)
    return real;
}

static PFN_vkVoidFunction GetDeviceProcAddr(VkDevice device, const char *name) {
    return wrap(name, real_GetDeviceProcAddr(device, name));
}

PFN_vkVoidFunction vkGetInstanceProcAddr(VkInstance instance, const char *name) {
    // This library is libvulkan.so.1, so the real one is found by the name that its development package gives it.
    PFN_vkGetInstanceProcAddr real = dlsym(dlopen("libvulkan.so", RTLD_NOW), "vkGetInstanceProcAddr");
    return wrap(name, real(instance, name));
}
