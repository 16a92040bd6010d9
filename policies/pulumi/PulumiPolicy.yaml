runtime: nodejs
description: Stops EKS node groups whose nodes would not join their cluster
