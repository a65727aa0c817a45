// NVIDIA's own NVRTC, which this library links to and so re-exports, with one addition: whatever it compiles is also
// compiled for the host, so that the stand-in driver can load the PTX.
#include <dlfcn.h>
#include <nvrtc.h>
#include <unistd.h>

#include <fstream>
#include <map>

#include "driver/common.h"

using namespace stand_in;

namespace {

auto& sources = *new std::map<nvrtcProgram, std::string>;

#define REAL(function) reinterpret_cast<decltype(&function)>(dlsym(RTLD_NEXT, #function))

std::string text_of(nvrtcProgram program, decltype(nvrtcGetPTXSize) get_size, decltype(nvrtcGetPTX) get_text) {
    size_t bytes;
    get_size(program, &bytes);
    std::vector<char> text(bytes);
    get_text(program, text.data());
    return text.data();
}

void compile_for_host(const std::string& source, const std::string& ptx) {
    const std::string stem = OUT_FOLDER "/run-time/" + std::to_string(std::hash<std::string>{}(source + ptx));
    if (access((stem + ".ptx").c_str(), F_OK) == 0) return;
    const std::string own = stem + "-" + std::to_string(getpid());
    std::ofstream(own + ".cu") << source;
    std::ofstream(own + ".in") << ptx;
    const std::string command = "'" SOURCE_FOLDER "/compile-module' '" + own + ".cu' '" + own + ".in' '" + stem +
                                "' '" OUT_FOLDER "/libcuda.so'";
    if (std::system(command.c_str())) fail("NVRTC compiles %s.cu, but g++ does not", own.c_str());
}

}  // namespace

nvrtcResult nvrtcCreateProgram(nvrtcProgram* program, const char* source, const char* name, int header_count,
                               const char* const* headers, const char* const* header_names) {
    const std::lock_guard guard(lock());
    if (header_count) fail("headers for NVRTC are not modelled: pass self-contained source");
    const nvrtcResult result = REAL(nvrtcCreateProgram)(program, source, name, header_count, headers, header_names);
    if (result == NVRTC_SUCCESS) sources[*program] = source;
    return result;
}

nvrtcResult nvrtcCompileProgram(nvrtcProgram program, int option_count, const char* const* options) {
    const std::lock_guard guard(lock());
    count("nvrtc_compiles");
    // The host would fall back on its interpreter, and so hide a fault in the source that it wrote.
    if (REAL(nvrtcCompileProgram)(program, option_count, options))
        fail("NVRTC rejects the source:\n%s", text_of(program, nvrtcGetProgramLogSize, nvrtcGetProgramLog).c_str());
    compile_for_host(sources.at(program), text_of(program, nvrtcGetPTXSize, nvrtcGetPTX));
    return NVRTC_SUCCESS;
}
