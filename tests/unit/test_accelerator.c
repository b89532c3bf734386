/* What a wheel was built for. */
#include "model/accelerator.h"

static PwAccelerator label(const char *text)
{
    PwAccelerator accelerator = {0};
    g_assert_true(!*text || pw_accelerator_parse(text, &accelerator));
    return accelerator;
}

static void assert_text(PwAccelerator accelerator, const char *expected)
{
    g_autofree char *text = pw_accelerator_text(accelerator);
    g_assert_cmpstr(text, ==, expected ?: "no accelerator");
}

static void test_files(void)
{
    static const char *const rows[][3] = {
        {"torch-2.9.0+cu130", "CUDA 13.0"},
        {"torch-2.9.0+cu1210", "CUDA 12.10"},
        {"torch-1.4.0+cu92", "CUDA 9.2"},
        {"torch-2.9.0+rocm6.4", "ROCm 6.4"},
        {"torch-2.7.1+rocm7.0.2.git1a2b", "ROCm 7.0"},
        {"torch-2.9.1+rocm7.10.0", "ROCm 7.10"},
        {"vllm-0.9+rocm641", "ROCm 6.4"},
        {"torch-2.9.0+xpu", "XPU"},
        {"torch-2.6.0+cpu.cxx11.abi", "CPU"},
        {"jaxlib-0.4.20+cuda12.cudnn89", "CUDA 12"},
        {"a-1+cuda12.4", "CUDA 12.4"},
        {"a-1+cu12.5a1b2c3", "CUDA 12"},
        {"flashinfer-0.2+cu126torch2.7", "CUDA 12.6"},
        {"flash_attn-2.8+cu12torch2.4cxx11abiFALSE", "CUDA 12"},
        {"natten-0.21+pt28.cu128", "CUDA 12.8"},
        {"pyg_lib-0.4+pt28cu128", "CUDA 12.8"},
        {"pyg_lib-0.4+pt28cpu", "CPU"},
        {"cupy_cuda12x-13.6", "CUDA 12"},
        {"cupy_cuda110-9.0", "CUDA 11.0"},
        {"jax_cuda12_plugin-0.7", "CUDA 12"},
        {"jax_rocm60_pjrt-0.5", "ROCm 6.0"},
        {"tensorrt_cu12_libs-10.13", "CUDA 12"},
        {"pytorch_triton_xpu-3.5", "XPU"},
        {"pytorch_triton_rocm-3.5", "ROCm"},
        {"cuda_toolkit-13.1.1", "CUDA 13.1"},
        {"cuda_bindings-12.9.4", "CUDA 12", "https://x.example/cu126/a.whl"},
        {"cuda_python-13.0.1", "CUDA 13"},
        {"xformers-0.0.32", "CUDA 12.8", "https://x.example/whl/cu128/xformers/a.whl"},
        {"xformers-0.0.32+cu126", "CUDA 12.6", "https://x.example/whl/cu128/a.whl"},
        {"nvidia_nccl_cu12-2.27", "CUDA 12", "file:///cpu/a.whl"},
        {"a-1", NULL, "https://cpu/cu128-old/my-cu128/cu128"},
        {"a-1+ubuntu22.focu5.cudnn9.cpufix", NULL},
        {"faiss_cpu-1.12", NULL},
        {"nvidia_cuda_runtime-13.0.48", NULL},
        {"cuda_pathfinder-1.2", NULL},
        {"cu2qu-1.6", NULL},
        {"rocmate-1", NULL},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        g_autofree char *text = g_strconcat(rows[i][0], "-py3-none-any.whl", NULL);
        g_autoptr(PwFilename) name = pw_filename_parse(text, NULL);
        g_test_message("%s", text);
        assert_text(pw_accelerator_of_file(name, rows[i][2]), rows[i][1]);
    }
}

static void test_indexes(void)
{
    static const char *const rows[][2] = {
        {"nightly/cu130", "CUDA 13.0"},
        {"team-CU1210", "CUDA 12.10"},
        {"a/rocm6.4", "ROCm 6.4"},
        {"test_xpu", "XPU"},
        {"cpu", "CPU"},
        {"cu13", NULL},
        {"cu130/tools", NULL},
        {"multicpu", NULL},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++)
        assert_text(pw_accelerator_of_index(rows[i][0]), rows[i][1]);
}

static void test_order(void)
{
    static const char *const best_first[] = {"cu128", "cu126", "cu120", "cu12",
                                             "",      "cu129", "cpu",   "xpu"};
    PwAccelerator index = label("cu128");
    for (size_t i = 1; i < G_N_ELEMENTS(best_first); i++) {
        PwAccelerator better = label(best_first[i - 1]), worse = label(best_first[i]);
        g_assert_cmpuint(pw_accelerator_rank(better, index), >, pw_accelerator_rank(worse, index));
        g_assert_cmpint(pw_accelerator_suits(worse, index), ==, i <= 4);
        g_assert_true(pw_accelerator_suits(worse, label("")));
    }
    g_assert_false(pw_accelerator_suits(label("cu118"), index));
    g_assert_false(pw_accelerator_suits(label("cu130"), label("cpu")));
    g_assert_false(pw_accelerator_suits(label("rocm7.0"), label("rocm6.4")));
    g_assert_true(pw_accelerator_suits(label("rocm"), label("rocm6.4")));
    g_assert_true(pw_accelerator_suits(label("rocm7.0"), label("rocm")));
}

static void test_porting(void)
{
    static const char *const names[][3] = {
        {"cupy-cuda12x", "cupy-cuda13x", "cupy"},
        {"jax-cuda12-plugin", "jax-cuda13-plugin", "jax-plugin"},
        {"a-cu128", "a-cu131", "a"},
        {"cuda12-local", "cuda13-local", "cuda12-local"},
        {"triton-xpu", "triton-xpu", "triton"},
        {"faiss-cpu", "faiss-cpu", "faiss-cpu"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        g_autofree char *ported = pw_accelerator_port_name(names[i][0], label("cu131"));
        g_autofree char *library = pw_accelerator_library(names[i][0]);
        g_assert_cmpstr(ported, ==, names[i][1]);
        g_assert_cmpstr(library, ==, names[i][2]);
    }
    g_autofree char *ported = pw_accelerator_port_labels(
        "!=1+git,!=1+pt28.cu128,!=1+cuda12.4,!=1+rocm6.4,==2+cu12torch2.7", label("cu131"));
    g_assert_cmpstr(ported, ==, "!=1+git,!=1+pt28.cu131,!=1+cuda13.1,!=1+cu131,==2+cu13torch2.7");
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/accelerator/files", test_files);
    g_test_add_func("/accelerator/indexes", test_indexes);
    g_test_add_func("/accelerator/order", test_order);
    g_test_add_func("/accelerator/porting", test_porting);
    return g_test_run();
}
