/* What the Vulkan performance layers call the events and attributes that analyses look for. */
#ifndef SPF_MODEL_VULKAN_NAMES_H
#define SPF_MODEL_VULKAN_NAMES_H

#define SPF_VK_FRAME "frame_present"
#define SPF_VK_GRAPHICS_PIPELINES "create_graphics_pipelines"
#define SPF_VK_COMPUTE_PIPELINES "create_compute_pipelines"
/* Ours: the compile time CSV does not say which. */
#define SPF_VK_ANY_PIPELINES "create_pipelines"

#define SPF_VK_STATE_KEY "started"
#define SPF_VK_HASHES_KEY "hashes" /* a JSON array of strings */

#endif
