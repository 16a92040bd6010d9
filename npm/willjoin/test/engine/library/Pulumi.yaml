name: demo
runtime: python
