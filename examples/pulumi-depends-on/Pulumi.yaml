name: batch
runtime: nodejs
description: A node group that lists ids in dependsOn, which only the update refuses
