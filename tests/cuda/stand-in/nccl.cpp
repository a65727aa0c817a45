// A stand-in for NCCL's sum and broadcast, written from its documentation. The ranks, which are processes on one host,
// pass their values as files in a folder that the unique id names.
#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <set>

#include "driver/memory.h"
#include "driver/stream.h"

using namespace stand_in;
namespace fs = std::filesystem;

namespace {

enum Status { SUCCESS = 0, CUDA_ERROR = 1, SYSTEM_ERROR = 2, INVALID_ARGUMENT = 4, INVALID_USAGE = 5 };
constexpr int UINT8 = 1, FLOAT32 = 7, FLOAT64 = 8, SUM = 0;

}  // namespace

struct UniqueId {
    char folder[128];
};

struct Communicator {
    fs::path folder;
    int ranks, rank;
    CUcontext context;
    int rounds = 0;

    // The bytes of each rank. `call` says what this rank is doing, and must be the same on all.
    std::vector<std::string> gather(const std::string& call, const std::string& own) {
        const auto file = [&](int of) { return folder / (std::to_string(rounds) + "." + std::to_string(of)); };
        const std::string head = call + '\n', draft = file(rank).string() + ".draft";
        std::ofstream(draft, std::ios::binary) << head << own;
        fs::rename(draft, file(rank));
        std::vector<std::string> all;
        for (int other = 0; other < ranks; ++other) {
            while (!fs::exists(file(other))) usleep(500);
            const std::string text = read_file(file(other));
            if (text.compare(0, head.size(), head)) fail("rank %d does not join in %s", other, call.c_str());
            all.push_back(text.substr(head.size()));
        }
        ++rounds;
        return all;
    }
};

namespace {

// Queues a collective whose result is `combine` of the values of all ranks.
template <class Combine>
Status collective(const std::string& call, const void* from, void* to, size_t bytes, Communicator* communicator,
                  CUstream stream, Combine combine) {
    const std::lock_guard guard(lock());
    if (require_context(call.c_str()) || resolve(stream, call.c_str())) return CUDA_ERROR;
    if (stream->context != communicator->context) fail("%s on a stream of another device", call.c_str());
    const Work work = [=] {
        check_read(call.c_str(), reinterpret_cast<uintptr_t>(from), bytes, stream->context->device);
        const std::string own(static_cast<const char*>(from), bytes);
        const std::string result = combine(communicator->gather(call + " of " + std::to_string(bytes) + " bytes", own));
        note_write(call.c_str(), reinterpret_cast<uintptr_t>(to), bytes, stream->context->device);
        std::memcpy(to, result.data(), bytes);
    };
    if (submit(stream, call.c_str(), work)) return CUDA_ERROR;
    // Other work runs only when something waits for it, but other ranks need this now.
    run_until(stream, stream->submitted());
    return SUCCESS;
}

template <class T>
std::string sum(const std::vector<std::string>& parts) {
    std::vector<T> total(parts[0].size() / sizeof(T)), values(total.size());
    for (const std::string& part : parts) {
        std::memcpy(values.data(), part.data(), part.size());
        for (size_t i = 0; i < total.size(); ++i) total[i] += values[i];
    }
    return {reinterpret_cast<const char*>(total.data()), parts[0].size()};
}

}  // namespace

extern "C" {

// The folder is left behind, so a test run gives its jobs a TMPDIR that it removes.
Status ncclGetUniqueId(UniqueId* id) {
    std::snprintf(id->folder, sizeof id->folder, "%s/nccl-XXXXXX", fs::temp_directory_path().c_str());
    return mkdtemp(id->folder) ? SUCCESS : SYSTEM_ERROR;
}

Status ncclCommInitRank(Communicator** made, int ranks, UniqueId id, int rank) {
    const std::lock_guard guard(lock());
    if (require_context(__func__)) return CUDA_ERROR;
    if (rank < 0 || rank >= ranks || !fs::is_directory(id.folder)) return INVALID_ARGUMENT;
    Communicator communicator{id.folder, ranks, rank, current_context()};
    const auto devices = communicator.gather(__func__, std::to_string(current_context()->device));
    if (std::set(devices.begin(), devices.end()).size() < devices.size()) return INVALID_USAGE;
    *made = new Communicator(communicator);
    return SUCCESS;
}

Status ncclCommDestroy(Communicator* communicator) {
    delete communicator;
    return SUCCESS;
}

Status ncclAllReduce(const void* from, void* to, size_t length, int type, int op, Communicator* communicator,
                     CUstream stream) {
    if (op != SUM || (type != FLOAT32 && type != FLOAT64)) fail("reduction %d of type %d is not modelled", op, type);
    if (type == FLOAT32) return collective("a sum of f32", from, to, 4 * length, communicator, stream, sum<float>);
    return collective("a sum of f64", from, to, 8 * length, communicator, stream, sum<double>);
}

Status ncclBroadcast(const void* from, void* to, size_t length, int type, int root, Communicator* communicator,
                     CUstream stream) {
    if (type != UINT8) fail("a broadcast of type %d is not modelled", type);
    if (root < 0 || root >= communicator->ranks) return INVALID_ARGUMENT;
    const auto pick = [root](const std::vector<std::string>& parts) { return parts[root]; };
    return collective("a broadcast from " + std::to_string(root), from, to, length, communicator, stream, pick);
}
}
