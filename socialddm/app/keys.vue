<template>
  <span class="keys" />
</template>

<script>
module.exports = {
  mounted() {
    window.addEventListener("keydown", this.onKey);
  },
  destroyed() {
    window.removeEventListener("keydown", this.onKey);
  },
  methods: {
    onKey(event) {
      const arm = { a: "A", arrowleft: "A", b: "B", arrowright: "B" }[event.key.toLowerCase()];
      if (arm && !(event.repeat || event.ctrlKey || event.metaKey || event.altKey)) this.press(arm);
    },
  },
};
</script>
