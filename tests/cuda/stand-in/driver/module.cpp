// Modules and launches. The PTX only identifies a module and describes its entries: what runs is its source.
#include <dlfcn.h>

#include <filesystem>
#include <map>

#include "launch.h"
#include "stream.h"

using namespace stand_in;

// Never deleted, since queued work may still name its functions.
struct CUmod_st {
    CUcontext context;
    std::string ptx;
    void* library;
    std::map<std::string, CUfunc_st> functions = {};
};

namespace {

constexpr size_t MAX_PARAMETER_BYTES = 4096, MAX_SHARED_BYTES = 48 << 10;

// Whether each entry of `part` is in `whole`, word for word. The host may leave out those that it does not need.
bool has_entries(const std::string& whole, const std::string& part) {
    for (size_t at = part.find(".entry "); at != std::string::npos; at = part.find(".entry ", at + 1))
        if (whole.find(part.substr(at, part.find("\n}\n", at) - at)) == std::string::npos) return false;
    return true;
}

void* open_compiled(const std::string& ptx) {
    for (const char* folder : {OUT_FOLDER "/modules", OUT_FOLDER "/run-time"}) {
        std::error_code no_such_folder;
        for (std::filesystem::path file : std::filesystem::directory_iterator(folder, no_such_folder)) {
            if (file.extension() != ".ptx" || !has_entries(read_file(file), ptx)) continue;
            if (void* library = dlopen(file.replace_extension(".so").c_str(), RTLD_NOW)) return library;
            fail("%s", dlerror());
        }
    }
    fail("no module was compiled for this PTX: build the stand-in and the program from the same kernels");
}

// The text after `key`, or the empty string.
const char* after(const std::string& text, const std::string& key) {
    const size_t at = text.find(key);
    return at == std::string::npos ? "" : text.c_str() + at + key.size();
}

CUfunc_st describe(const CUmod_st& module, const std::string& name, const char* entry) {
    const std::string heading(entry, std::strchr(entry, '{'));
    const auto* kernel = static_cast<const Kernel*>(dlsym(module.library, ("stand_in_kernel_" + name).c_str()));
    const size_t bytes = std::atol(after(heading, "_param_0["));
    if (bytes != kernel->parameter_bytes)
        fail("the parameter of %s has %zu bytes in the PTX and %lu in the source", name.c_str(), bytes,
             kernel->parameter_bytes);
    if (bytes > MAX_PARAMETER_BYTES) fail("the parameter of %s has %zu bytes, past the limit", name.c_str(), bytes);
    const unsigned bound = std::atoi(after(heading, ".maxntid "));
    return {name, kernel, module.context, bound ? bound : MAX_THREADS};
}

// Only the `extra` form of a launch states a size, so only it can show that host and kernel disagree.
const void* packed_parameter(const CUfunc_st& function, void** extra) {
    const void* buffer = nullptr;
    size_t bytes = 0;
    for (; *extra != CU_LAUNCH_PARAM_END; extra += 2) {
        if (*extra == CU_LAUNCH_PARAM_BUFFER_POINTER) buffer = extra[1];
        if (*extra == CU_LAUNCH_PARAM_BUFFER_SIZE) bytes = *static_cast<size_t*>(extra[1]);
    }
    if (bytes != function.kernel->parameter_bytes)
        fail("%s takes a parameter of %lu bytes, but gets %zu", function.name.c_str(), function.kernel->parameter_bytes,
             bytes);
    return buffer;
}

}  // namespace

CUresult cuModuleLoadData(CUmodule* module, const void* image) {
    IN_CONTEXT();
    TRY(require_no_strict_capture(__func__));
    const std::string ptx = static_cast<const char*>(image);
    int major, minor;
    REQUIRE(std::sscanf(after(ptx, "\n.version "), "%d.%d", &major, &minor) == 2, INVALID_PTX, "it has no version");
    // ISA 7.x came with CUDA 11.x, and 8.x with 12.x.
    if ((major + 4) * 1000 + minor * 10 > driver_version()) return CUDA_ERROR_UNSUPPORTED_PTX_VERSION;
    if (std::atoi(after(ptx, "\n.target sm_")) > compute_capability()) return CUDA_ERROR_INVALID_PTX;
    count("module_loads");
    *module = new CUmod_st{current_context(), ptx, open_compiled(ptx)};
    return CUDA_SUCCESS;
}

CUresult cuModuleUnload(CUmodule module) {
    IN_CONTEXT();
    finish_all(module->context);
    for (auto& [name, function] : module->functions) function.kernel = nullptr;
    module->ptx.clear();
    return CUDA_SUCCESS;
}

CUresult cuModuleGetFunction(CUfunction* function, CUmodule module, const char* name) {
    IN_CONTEXT();
    const char* entry = after(module->ptx, ".entry " + std::string(name) + "(");
    REQUIRE(*entry, NOT_FOUND, "the module has no kernel " + std::string(name));
    *function = &module->functions.try_emplace(name, describe(*module, name, entry)).first->second;
    return CUDA_SUCCESS;
}

CUresult cuLaunchKernel(CUfunction function, unsigned grid_x, unsigned grid_y, unsigned grid_z, unsigned block_x,
                        unsigned block_y, unsigned block_z, unsigned shared_bytes, CUstream stream, void** parameters,
                        void** extra) {
    ON_STREAM(stream);
    REQUIRE(function && function->kernel, INVALID_HANDLE, "there is no such function");
    const std::string& name = function->name;
    REQUIRE(function->context == stream->context, INVALID_HANDLE, name + " was loaded in another context");
    REQUIRE(grid_x && grid_y && grid_z, INVALID_VALUE, "the grid of " + name + " is empty");
    REQUIRE(grid_x <= INT32_MAX && grid_y <= 65535 && grid_z <= 65535, INVALID_VALUE,
            "the grid of " + name + " is too large");
    const double threads = double(block_x) * block_y * block_z;
    REQUIRE(threads >= 1 && threads <= function->max_threads && block_z <= 64, INVALID_VALUE,
            "the block of " + name + " is empty or too large");
    REQUIRE(shared_bytes <= MAX_SHARED_BYTES, INVALID_VALUE, name + " asks for too much shared memory");
    REQUIRE(!parameters != !extra, INVALID_VALUE, name + " needs its parameter in exactly one form");

    const auto* given = static_cast<const char*>(extra ? packed_parameter(*function, extra) : parameters[0]);
    std::vector<char> parameter(given, given + function->kernel->parameter_bytes);
    count("launches");
    static const bool trace = setting("TRACE", 0);
    if (trace) std::fprintf(stderr, "%s<<<(%u, %u, %u), %g>>>\n", name.c_str(), grid_x, grid_y, grid_z, threads);
    return submit(stream, __func__, [=, parameter = std::move(parameter)] {
        if (!function->kernel) fail("a graph runs %s after its module was unloaded", function->name.c_str());
        run_grid(*function, {grid_x, grid_y, grid_z}, {block_x, block_y, block_z}, parameter.data());
    });
}
