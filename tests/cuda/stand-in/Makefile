# Run through ./build, which sets OUT, CRATE and NVIDIA.
CXXFLAGS := -std=c++17 -O2 -fPIC -fno-semantic-interposition -Wall -Wextra -Werror \
	-isystem $(NVIDIA)/cuda_runtime/include -isystem $(NVIDIA)/cuda_nvrtc/include
# cudarc opens and closes a library to learn whether it is there, so these stay loaded.
LINK := g++ -shared -Wl,-z,nodelete,-z,defs,-Bsymbolic,--disable-new-dtags
DRIVER := $(patsubst %.cpp,$(OUT)/objects/%.o,$(wildcard driver/*.cpp))
MODULES := $(patsubst $(CRATE)/kernels/%.cu,$(OUT)/modules/%.so,$(wildcard $(CRATE)/kernels/*.cu))
PRELUDE := compile-module $(wildcard kernel/*.h)

all: $(MODULES) $(OUT)/libcuda.so $(OUT)/cublas/libcublas.so $(OUT)/nvrtc/libnvrtc.so $(OUT)/run-time/fresh
all: $(OUT)/nccl/libnccl.so

$(OUT)/objects/%.o: %.cpp $(wildcard driver/*.h) kernel/abi.h
	mkdir -p $(@D)
	g++ $(CXXFLAGS) -DSOURCE_FOLDER='"$(CURDIR)"' -DOUT_FOLDER='"$(OUT)"' -c $< -o $@

$(OUT)/libcuda.so: $(DRIVER)
	$(LINK) -Wl,-soname,libcuda.so $^ -ldl -o $@

$(OUT)/cublas/libcublas.so: $(OUT)/objects/cublas.o $(OUT)/libcuda.so
$(OUT)/nccl/libnccl.so: $(OUT)/objects/nccl.o $(OUT)/libcuda.so
$(OUT)/cublas/libcublas.so $(OUT)/nccl/libnccl.so:
	mkdir -p $(@D)
	$(LINK) -Wl,-rpath,$(OUT) $^ -o $@

$(OUT)/nvrtc/libnvrtc.so: $(OUT)/objects/nvrtc.o $(OUT)/libcuda.so
	mkdir -p $(@D)
	$(LINK) -Wl,-rpath,$(OUT):$(NVIDIA)/cuda_nvrtc/lib,--no-as-needed $^ \
		$(NVIDIA)/cuda_nvrtc/lib/libnvrtc.so.12 $(NVIDIA)/cuda_nvrtc/lib/libnvrtc-builtins.so.12.0 -ldl -o $@

$(OUT)/modules/%.so: $(CRATE)/kernels/%.cu $(CRATE)/ptx/%.ptx $(PRELUDE) | $(OUT)/libcuda.so
	mkdir -p $(@D)
	./compile-module $< $(CRATE)/ptx/$*.ptx $(OUT)/modules/$* $(OUT)/libcuda.so

# Modules compiled at run time are cached here until the prelude changes.
$(OUT)/run-time/fresh: $(PRELUDE)
	rm -rf $(@D) && mkdir -p $(@D) && touch $@

-include $(MODULES:.so=.d)
